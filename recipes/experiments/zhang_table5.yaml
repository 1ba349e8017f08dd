title: "Zhang et al., Table 5: confidence in single words, without and with a demonstration"
order: 8
kind: tagging
report: examples
runs:
  output: name_bias
  dataset_name: conll2003
  demo_mode: [none, standard]
  split_seed: 42
  seed: 42
