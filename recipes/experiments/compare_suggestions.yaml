title: "Adding the sentences that `demo-trainer suggest` chooses, or as many random ones"
kind: suggestions
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  types: null  # All of the corpus's.
  k_shot: 5
  max_validation_samples: 500
  split_seed: [11, 42, 55, 87, 21]
  count: 10
  pool_size: 500
  max_steps: 60
variants:
  none: {title: No sentences}
  random: {title: Random}
  suggested: {title: Suggested}
show:
  scores: {f1: F1 on validation sentences}
  columns: {words: Words added}
smoke:
  - {split_seed: 11, count: 3, pool_size: 3, max_steps: 2, max_validation_samples: 4}
