title: "Spanish and Chinese, from five mentions per type, on test sentences"
kind: tagging
report: comparison
runs:
  dataset_name: [conll2002_es, resume_zh]
  k_shot: 5
  split_seed: 11
  seed: 42
  test_file: test.txt
  max_test_samples: 500
  decoder: spans
variants:
  standard:
    title: "The defaults, with no model named"
    model_name_or_path: null
    warm_start: auto
    tokenization: text
    demo_share: 0.25
  cold:
    title: "xlm-roberta-base without a warm start, word by word"
    model_name_or_path: FacebookAI/xlm-roberta-base
    score_in_training_precision: true
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall}
smoke:
  - {variant: standard, dataset_name: conll2003, split_seed: 11, max_steps: 2, max_test_samples: 4}
