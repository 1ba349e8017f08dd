title: "What the types' names add, without a demonstration, on test sentences"
kind: names
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: [conll2003, wikigold, wnut17, bc5cdr, mit_movie, crossner_ai]
  seed: 42
  splits: 2
  test_file: test.txt
  max_test_samples: 1000
  label_words: true
  warm_start: auto
  decoder: spans
  tokenization: text
variants:
  names: {title: Names alone}
  words: {title: Label words alone}
  one_without: {title: "One mention a type, without the names"}
  one: {title: One mention a type}
  five_without: {title: "Five mentions a type, without the names"}
  five: {title: Five mentions a type}
  five_words: {title: "Five, and label words"}
  five_numbered: {title: "Five, of types named T1, T2 and so on"}
  five_shuffled: {title: "Five, with the names shuffled"}
show:
  scores: {f1: F1}
smoke:
  - {dataset_name: conll2003, splits: 1, max_test_samples: 4}
