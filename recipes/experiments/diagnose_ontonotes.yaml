title: "Why a long demonstration loses on OntoNotes with shared attention"
kind: tagging
report: comparison
runs:  # Those of zhang_table3, whose records `none` and `full_cut` share.
  config: zhang2022
  dataset_name: ontonotes5
  split_seed: [42, 11, 55]
  checkpoint_selection: last
  max_test_samples: 500
  max_bias_samples: 300
  precision: auto
  score_in_training_precision: true
variants:
  none: {title: No demonstration, demo_mode: none}
  shared: {title: Shared attention, demo_attention: shared}
  short: {title: "Shared attention, without contexts", demo_attention: shared, demo_template: no_context}
  # A demonstration gets three quarters of max_length. That is about what the authors' cut at 300 tokens leaves of it.
  full_cut: {title: "Full attention, about 260 tokens", max_length: 350}
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall, spurious: Spurious, missed: Missed}
cpu:
  - {variant: [none, shared, full_cut]}
  - {variant: short, split_seed: 11}
smoke:
  - {variant: full_cut, split_seed: 11, max_steps: 2, max_test_samples: 4}
