title: "Zhang et al., Table 3 and Figure 1: six modes on three corpora"
order: 2
kind: tagging
report: modes
runs:
  dataset_name: [conll2003, ontonotes5, conll2000]
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {dataset_name: conll2003}
  - {dataset_name: conll2000, demo_mode: [none, standard], demo_attention: shared, split_seed: [11, 42, 55]}
  - {dataset_name: ontonotes5, demo_mode: none, split_seed: [11, 42, 55]}
  # About what the authors' cut at 300 tokens leaves of the demonstration. Shared attention does not suit one so long.
  - {dataset_name: ontonotes5, demo_mode: standard, max_length: 350, split_seed: [11, 42, 55]}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {dataset_name: conll2003, demo_mode: [none, standard, no_labels, random_vocab], split_seed: [1, 2]}
claims:
  - {text: A demonstration helps, corpus: conll2003, of: standard, over: none, headline: A demonstration helps on CoNLL03}
  - {text: A demonstration helps, corpus: ontonotes5, of: standard, over: none, headline: It helps on OntoNotes}
  - {text: A demonstration helps, corpus: conll2000, of: standard, over: none, headline: It helps on CoNLL00}
  - {text: It raises recall, corpus: conll2003, of: standard, over: none, score: recall}
  - {text: Wrong labels do as well, corpus: conll2003, of: wrong_labels, over: standard, alike: true, headline: Wrong labels in it do as well}
  - {text: No labels do as well, corpus: conll2003, of: no_labels, over: standard, alike: true}
  - {text: Random support tokens do as well, corpus: conll2003, of: random_support, over: standard, alike: true, headline: Random tokens of the support set do as well}
  - {text: Random tokens help too, corpus: conll2003, of: random_vocab, over: none}
  - {text: Relevant tokens help more, corpus: conll2003, of: random_support, over: random_vocab, headline: Those beat random tokens of the whole vocabulary}
