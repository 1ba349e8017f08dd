title: "The teacher's labels of validation sentences, as its parts are added"
kind: teacher
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  types: null  # All of the corpus's.
  k_shot: 5
  max_validation_samples: 500
  split_seed: 55
  label_words: true
  warm_start: auto
  decoder: spans
variants:
  first: {title: The first tagger}
  proposed: {title: "With the mention head's vote, and repeats of its names"}
  cloze: {title: "Those spans, typed by the cloze alone"}
  voted: {title: "Typed by both, each as far as it is trusted"}
  teacher: {title: Similar spans agree (the whole teacher)}
  derived: {title: The teacher with derived words}
show:
  scores: {f1: F1}
  columns:
    right: Right
    wrong type: Wrong type
    wrong boundaries: Wrong boundaries
    missed: Missed
    spurious: Spurious
smoke:
  - {proposer_steps: 14, learning_rate: 4e-2, max_validation_samples: 8}
