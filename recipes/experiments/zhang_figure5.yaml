title: "Zhang et al., Figure 5: name regularity bias on NRB and WTS"
order: 6
kind: tagging
report: name_bias
runs:
  output: name_bias
  dataset_name: conll2003
  k_shot: [5, 10, 20, null]
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {k_shot: 5, demo_mode: [none, standard, random_support]}
  - {k_shot: 20, demo_mode: [none, standard], demo_attention: shared, split_seed: [11, 42, 55]}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {k_shot: 20, demo_mode: [none, standard], demo_attention: shared, split_seed: [87, 21, 1, 2, 3, 4]}
smoke:
  - {k_shot: [5, null], split_seed: 42, demo_mode: [none, standard]}
