title: "Zhang et al., Table 4: six modes with RoBERTa"
order: 3
kind: tagging
report: modes
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
paper:
  - {word_splitting: whitespace}  # The authors never split a word. For BERT's tokens that makes no difference.
cpu:
  - {demo_attention: shared, split_seed: [11, 42, 55]}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {demo_mode: [none, standard], demo_attention: shared, split_seed: [87, 21, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 13]}
smoke:
  - {split_seed: 11, demo_mode: [none, standard], checkpoint_selection: validation, eval_every_epochs: 7}
claims:
  - {text: A demonstration helps RoBERTa, corpus: conll2003, of: standard, over: none}
  - {text: Random support tokens do as well there, corpus: conll2003, of: random_support, over: standard, alike: true}
