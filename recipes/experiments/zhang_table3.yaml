title: "Zhang et al., Table 3 and Figure 1: six modes on three corpora"
kind: tagging
report: modes
runs:
  dataset_name: [conll2003, ontonotes5, conll2000]
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {dataset_name: conll2003}
  - {dataset_name: [conll2000, ontonotes5], demo_mode: [none, standard], demo_attention: shared, split_seed: [11, 42, 55]}
