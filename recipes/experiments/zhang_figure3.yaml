title: "Zhang et al., Figure 3: the length of a random demonstration"
order: 4
kind: tagging
report: lengths
runs:
  dataset_name: [conll2003, ontonotes5]
  demo_mode: random_support
  demo_length_ratio: [0, 0.25, 0.5, 0.75, 1]  # 0 is no demonstration.
cpu:
  - {dataset_name: conll2003, demo_length_ratio: [0, 0.25, 0.5, 1], demo_attention: shared}
  # More splits than the paper has, to settle an open claim. Their number was fixed before they were scored.
  - {dataset_name: conll2003, demo_length_ratio: [0.25, 1], demo_attention: shared, split_seed: [1, 2, 3, 4, 5]}
smoke:
  - {dataset_name: conll2003, split_seed: 42, demo_length_ratio: [0, 0.5, 1]}
