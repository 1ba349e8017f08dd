title: "Jian et al.: the mean gain on the K hardest tasks"
order: 15
kind: classification
report: hardest
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [lmbff, lmbff_supcon, pet, pet_supcon]
cpu:
  - {task: [mpqa, cola]}
smoke:
  - {task: [sst2, mnli]}
