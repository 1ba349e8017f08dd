title: "Jian et al.: one contrastive model against an ensemble"
kind: classification
report: ensemble
runs:
  task: [sst5, cola, mnli, qnli, mr]
paper:
  - {method: lmbff_supcon}
  - {method: lmbff, ensemble_size: 20}
cpu:
  - {task: mr, method: lmbff_supcon}
  - {task: mr, method: lmbff, ensemble_size: 3}
smoke:
  - {task: cola, method: lmbff_supcon}
  - {task: cola, method: lmbff, ensemble_size: 2}
