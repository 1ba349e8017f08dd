title: "Zhang et al., Table 5: confidence in single words, without and with a demonstration"
kind: tagging
report: examples
outputs: [name_bias]
runs:
  dataset_name: conll2003
  demo_mode: [none, standard]
  split_seed: 42
  seed: 42
