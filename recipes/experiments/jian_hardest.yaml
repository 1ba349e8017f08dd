title: "Jian et al.: the mean gain on the K hardest tasks"
order: 15
kind: classification
report: hardest
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [lmbff, lmbff_supcon, pet, pet_supcon]
cpu:
  - {task: sst2}
  - {task: trec, max_steps: 60, learning_rate: 2e-5}
smoke:
  - {task: [sst2, mnli]}
