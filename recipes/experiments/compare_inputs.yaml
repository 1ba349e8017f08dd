title: "Label words, unlabelled text and both, on validation sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: [conll2003, wnut17]
  k_shot: 5
  split_seed: 11
  seed: 42
  test_file: validation.txt
  max_test_samples: 500
  max_unlabeled_samples: 1500
  warm_start: auto
  decoder: spans
variants:
  standard: {title: Support set alone}
  words: {title: Label words, label_words: true}
  derived: {title: Unlabelled text, unlabeled_file: train.txt}
  given: {title: Text and label words, unlabeled_file: train.txt, label_words: true}
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall, train_seconds: "Training, s"}
smoke:
  - dataset_name: conll2003
    max_steps: 2
    proposer_steps: 14
    learning_rate: 4e-2
    max_test_samples: 4
    max_unlabeled_samples: 8
