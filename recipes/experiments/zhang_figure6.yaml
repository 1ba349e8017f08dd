title: "Zhang et al., Figure 6: predictions that flip from NO to ST"
kind: tagging
report: flips
outputs: [name_bias]
runs:
  dataset_name: conll2003
  demo_mode: [none, standard]
