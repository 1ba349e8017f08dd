title: "Zhang et al., Figure 6: predictions that flip from NO to ST"
order: 7
kind: tagging
report: flips
runs:
  output: name_bias
  dataset_name: conll2003
  demo_mode: [none, standard]
