title: "Zhang et al., Figure 7: the distribution of confidence"
order: 9
kind: tagging
report: confidence
runs:
  output: name_bias
  dataset_name: conll2003
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {demo_mode: [none, standard, random_support]}
