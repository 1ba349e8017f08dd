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
  tokenization: text
  demo_share: 0.25
variants:
  standard: {title: Support set alone}
  words: {title: Label words, label_words: true}
  derived: &text {title: Unlabelled text, unlabeled_file: train.txt}
  given: &given {<<: *text, title: Text and label words, label_words: true}
  none: {<<: *given, title: "Text and label words, no labelled sentence", k_shot: 0}
  small:
    <<: *given
    title: "Text and label words, with a small student"
    student_model: sentence-transformers/all-MiniLM-L6-v2
    folder: small  # For measure_student.py.
show:
  scores: {f1: F1, nrb_f1: F1 on NRB, wts_f1: F1 on WTS, train_seconds: Seconds of training}
  columns: {wrong_type: Wrong type, wrong_boundaries: Wrong boundaries, missed: Missed, spurious: Spurious}
cpu:
  - {variant: [standard, given], split_seed: 11, output: name_bias, max_bias_samples: 300}
  - variant: [standard, given]
    dataset_name: [wikigold, wnut17, bc5cdr, mit_movie, crossner_ai]
    split_seed: 11
    max_test_samples: 1000
smoke:
  - {variant: standard, split_seed: 11, max_steps: 2, max_test_samples: 4, output: name_bias, max_bias_samples: 4}
