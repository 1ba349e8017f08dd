title: "Jian et al.: LM-BFF and PET, without and with the contrastive loss"
order: 12
kind: classification
report: methods
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [lmbff, lmbff_supcon, pet, pet_supcon]
cpu:
  - {task: mpqa, split_seed: [13, 21, 42, 87, 100]}
  - {task: cola}
  - {task: sst2, split_seed: [13, 21], score_in_training_precision: false}
  - {task: trec, split_seed: 13, max_steps: 60, learning_rate: 2e-5, score_in_training_precision: false}
  - {task: trec, method: pet, split_seed: [21, 42, 87, 100], max_steps: 60, learning_rate: 2e-5}
  - {task: [subj, sst5, mnli, snli, qnli, qqp, rte, mrpc, mr, cr], method: pet, split_seed: 13, max_test_samples: 500}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {task: mpqa, split_seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
smoke:
  - {task: [sst2, mnli]}
show:
  variants: [lmbff, lmbff_supcon, pet, pet_supcon]
  contrasts:
    - [lmbff_supcon, lmbff]
    - [pet_supcon, pet]
  paper: poster
claims:
  - {text: The contrastive loss helps, of: lmbff_supcon, over: lmbff, headline: The contrastive loss helps LM-BFF}
  - {text: The contrastive loss helps, of: pet_supcon, over: pet, headline: It helps PET}
