title: "Jian et al.: LM-BFF and PET, without and with the contrastive loss"
order: 12
kind: classification
report: methods
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [lmbff, lmbff_supcon, pet, pet_supcon]
cpu:
  - {task: sst2}
  - {task: trec, max_steps: 60, learning_rate: 2e-5}
smoke:
  - {task: [sst2, mnli]}
show:
  variants: [lmbff, lmbff_supcon, pet, pet_supcon]
  contrasts:
    - [lmbff_supcon, lmbff]
    - [pet_supcon, pet]
  paper: poster
claims:
  - {text: The contrastive loss helps, of: lmbff_supcon, over: lmbff}
  - {text: The contrastive loss helps, of: pet_supcon, over: pet}
