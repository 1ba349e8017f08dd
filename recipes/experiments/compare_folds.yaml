title: "The estimate of --folds 5 beside the score on test sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  seed: 42
  folds: 5
  max_test_samples: 300
  warm_start: auto
  decoder: spans
  tokenization: text
  demo_share: 0.25
variants:
  standard: {title: Support set alone}
show:
  scores: {f1: F1 on test sentences, cv_f1: Estimate, cv_low: Lower end of its interval, cv_high: Upper end}
cpu:
  - {dataset_name: tickets, test_file: test.jsonl}
  - {dataset_name: [conll2003, mit_movie], test_file: test.txt, k_shot: 10, split_seed: 11}
smoke:
  - {dataset_name: conll2003, test_file: test.txt, folds: 2, max_steps: 2, max_test_samples: 4}
