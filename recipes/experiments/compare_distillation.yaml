title: "What label words and unlabelled text add to five mentions per type, on test sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  k_shot: 5
  split_seed: [11, 42, 55, 87, 21]
  seed: 42
  test_file: test.txt
  max_test_samples: null
  max_unlabeled_samples: 1500
  warm_start: auto
  decoder: spans
variants:
  standard: {title: Support set alone}
  words: {title: Label words, label_words: true}
  derived: {title: Unlabelled text, unlabeled_file: train.txt}
  given: {title: Text and label words, unlabeled_file: train.txt, label_words: true}
  none: {title: "Text and label words, no labelled sentence", unlabeled_file: train.txt, label_words: true, k_shot: 0}
  small:
    title: "Text and label words, with a small student"
    unlabeled_file: train.txt
    label_words: true
    student_model: sentence-transformers/all-MiniLM-L6-v2
    max_unlabeled_samples: 4000
    num_train_epochs: 4
    learning_rate: 3e-4
    per_device_train_batch_size: 32
    frozen_layers: 1
show:
  scores: {f1: F1, nrb_f1: F1 on NRB, wts_f1: F1 on WTS, train_seconds: Seconds of training}
  columns: {wrong_type: Wrong type, wrong_boundaries: Wrong boundaries, missed: Missed, spurious: Spurious}
cpu:
  - {variant: [standard, given], output: name_bias, max_bias_samples: 300}
  - {variant: [derived, small], split_seed: 11}
  - {variant: none}
  - variant: [standard, given, none]
    dataset_name: [wikigold, wnut17, bc5cdr, mit_movie, crossner_ai]
    split_seed: [11, 42]
    max_test_samples: 1000
  - {variant: derived, dataset_name: [wikigold, wnut17, bc5cdr, mit_movie, crossner_ai], split_seed: 11, max_test_samples: 1000}
smoke:
  - {variant: standard, split_seed: 11, max_steps: 2, max_test_samples: 4, output: name_bias, max_bias_samples: 4}
