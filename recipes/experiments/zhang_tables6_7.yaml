title: "Zhang et al., Tables 6 and 7: the demonstrations of each mode"
order: 11
kind: demonstrations
report: demonstrations
runs:
  dataset_name: [conll2003, conll2000]
  split_seed: 42
