title: "Zhang et al., Table 2: data statistics"
kind: statistics
report: statistics
runs:
  dataset_name: [conll2003, ontonotes5, conll2000]
