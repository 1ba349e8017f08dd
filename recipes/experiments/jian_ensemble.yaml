title: "Jian et al.: one contrastive model against an ensemble"
order: 14
kind: classification
report: methods
runs:
  task: [sst5, cola, mnli, qnli, mr]
paper:
  - {method: lmbff_supcon}
  - {method: lmbff, ensemble_size: 20}
cpu:
  - {task: cola, method: lmbff_supcon}
  - {task: cola, method: lmbff, ensemble_size: 3}
smoke:
  - {task: cola, method: lmbff_supcon}
  - {task: cola, method: lmbff, ensemble_size: 2}
show:
  variants: [lmbff_supcon, ensemble]
  contrasts:
    - [lmbff_supcon, ensemble]
  paper: ensembles
claims:
  - {text: One contrastive model beats an ensemble, of: lmbff_supcon, over: ensemble}
