title: "Why a demonstration loses on OntoNotes: its length, the attention, the test sample and the choice of checkpoint"
kind: tagging
report: comparison
runs:  # Those of zhang_table3, whose records `none` and `shared` share.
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
  none_whole_test: {title: "No demonstration, on the whole test set", demo_mode: none, max_test_samples: null}
  none_selected: &selected
    title: "No demonstration, the best checkpoint on 500 validation sentences"
    demo_mode: none
    checkpoint_selection: validation
    max_validation_samples: 500
  shared_selected:
    <<: *selected
    title: "Shared attention, the best checkpoint on 500 validation sentences"
    demo_mode: standard
    demo_attention: shared
  # A demonstration gets three quarters of max_length. That is about what the authors' cut at 300 tokens leaves of it.
  full_cut: {title: "Full attention, about 260 tokens", max_length: 350}
  full: {title: Full attention}
  full_before: {title: "Full attention, placed before the input", demo_placement: before}
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall, spurious: Spurious, missed: Missed}
cpu:  # The cheapest first.
  - {variant: [none, shared]}
  - {variant: short}
  - {variant: none_whole_test}
  - {variant: [none_selected, shared_selected]}
  - {variant: full_cut}
  - {variant: full}
  - {variant: full_before}
smoke:
  - {variant: full_cut, split_seed: 11, max_steps: 2, max_test_samples: 4}
