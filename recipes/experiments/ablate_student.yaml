title: "Students with and without a demonstration, on the same model-labelled sentences"
kind: students
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  types: null  # All of the corpus's.
  k_shot: 5
  max_validation_samples: 500
  split_seed: 55
  label_words: true
  pool_size: 1500
  warm_start: auto
  decoder: spans
variants:
  standard: {title: With a demonstration}
  none: {title: Without}
show:
  scores: {f1: F1 on validation sentences}
  columns: {spans: Spans learned, tokens: Demonstration tokens, train_seconds: "Student's training, s"}
smoke:
  - {proposer_steps: 14, learning_rate: 4e-2, max_steps: 2, pool_size: 8, max_validation_samples: 4}
