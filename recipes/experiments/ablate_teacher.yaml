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
variants:
  first: {title: The first tagger}
  merged: {title: "Its spans, merged"}
  cloze: {title: Typed by the cloze}
  calibrated: {title: Each label word against its mean}
  voted: {title: "The tagger's vote"}
  repeats: {title: Repeats share their mean}
  teacher: {title: The teacher (ridge regression)}
  derived: {title: The teacher with derived words}
  rejecting: {title: "The teacher, without rejected spans"}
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
