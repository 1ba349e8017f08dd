title: "Zhang et al., Figure 5: name regularity bias on NRB and WTS"
kind: tagging
report: name_bias
outputs: [name_bias]
runs:
  dataset_name: conll2003
  k_shot: [5, 10, 20, null]
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {k_shot: 5, demo_mode: [none, standard, random_support]}
smoke:
  - {k_shot: [5, 10, null], demo_mode: [none, standard]}
