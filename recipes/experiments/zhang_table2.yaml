title: "Zhang et al., Table 2: data statistics"
order: 1
kind: statistics
report: statistics
runs:
  dataset_name: [conll2003, ontonotes5, conll2000]
