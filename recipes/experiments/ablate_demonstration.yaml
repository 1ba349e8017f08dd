title: "Whether a warm-started tagger reads its demonstration, on validation sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  k_shot: 5
  split_seed: [42, 55]
  seed: 42
  test_file: validation.txt
  max_test_samples: 150
  warm_start: auto
  decoder: spans
  tokenization: text
  demo_share: 0.25
variants:
  none: {title: No demonstration, demo_mode: none}
  standard: {title: Standard}
  wrong: {title: Wrong labels, demo_mode: wrong_labels}
show:
  scores: {f1: F1}
smoke:
  - {variant: [none, standard, wrong], split_seed: 11, max_steps: 2, max_test_samples: 4}
