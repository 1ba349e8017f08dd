title: "Zhang et al., Figure 4: the gain as the support set grows"
order: 5
kind: tagging
report: shots
runs:
  dataset_name: conll2003
  k_shot: [5, 10, 20, null]  # null is the whole training set.
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {k_shot: [5, 10, 20], demo_mode: [none, standard], demo_attention: shared, split_seed: [11, 42, 55]}
  - {k_shot: null, demo_mode: [none, standard], demo_attention: shared, max_steps: 1000}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {k_shot: 20, demo_mode: [none, standard], demo_attention: shared, split_seed: [87, 21, 1, 2, 3, 4]}
smoke:
  - {k_shot: [5, null], split_seed: 42, demo_mode: [none, standard]}
