title: "Spanish and Chinese, from five mentions per type, with a multilingual encoder at the defaults"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/xlm-roberta-base
  dataset_name: [conll2002_es, resume_zh]
  k_shot: 5
  split_seed: 11
  seed: 42
  max_test_samples: 300
  score_in_training_precision: true
  warm_start: auto
  decoder: spans
variants:
  validation: {title: "The defaults, on validation sentences", test_file: validation.txt}
  test: {title: "The defaults, on test sentences", test_file: test.txt}
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall}
smoke:
  - {variant: test, dataset_name: conll2003, max_steps: 2, max_test_samples: 4}
