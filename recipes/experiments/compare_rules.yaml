title: "What text, label words and rules add to 20 labelled support tickets, on test sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: tickets
  seed: 42
  test_file: test.jsonl
  warm_start: auto
  decoder: spans
  tokenization: text
  demo_share: 0.25
variants:
  standard: {title: Support set alone}
  rules: {title: Rules, rules: true}
  derived: {title: Unlabelled text, unlabeled_file: unlabeled.csv}
  given: {title: Text and label words, unlabeled_file: unlabeled.csv, label_words: true}
  all: {title: "Text, label words and rules", unlabeled_file: unlabeled.csv, label_words: true, rules: true}
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall}
smoke:
  - {variant: standard, dataset_name: conll2003, test_file: test.txt, max_steps: 2, max_test_samples: 4}
