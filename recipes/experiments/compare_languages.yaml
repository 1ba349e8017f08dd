title: "Spanish and Chinese, from five mentions per type, with a multilingual encoder, on validation sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/xlm-roberta-base
  dataset_name: [conll2002_es, resume_zh]
  k_shot: 5
  split_seed: 11
  seed: 42
  test_file: validation.txt
  max_test_samples: 300
  score_in_training_precision: true
  warm_start: auto
  decoder: spans
variants:
  standard: {title: "The defaults, which make 60 steps"}
  longer: {title: 120 steps, max_steps: 120}
  bert: {title: Multilingual BERT, model_name_or_path: google-bert/bert-base-multilingual-cased}
cpu:
  - {variant: [standard, longer]}
  - {variant: bert, dataset_name: resume_zh}
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall}
smoke:
  - {variant: standard, dataset_name: conll2003, max_steps: 2, max_test_samples: 4}
