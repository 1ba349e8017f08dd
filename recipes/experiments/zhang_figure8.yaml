title: "Zhang et al., Figure 8: pathological demonstrations in LM-BFF"
order: 10
kind: classification
report: methods
runs:
  model_name_or_path: FacebookAI/roberta-large
  task: [sst5, mnli]
  method: lmbff
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {model_name_or_path: FacebookAI/roberta-base, task: mpqa, demo_mode: [standard, wrong_labels, random_support], split_seed: [13, 21, 42, 87, 100]}
  - {model_name_or_path: FacebookAI/roberta-base, task: mpqa, demo_mode: [none, no_labels, random_vocab], split_seed: 13}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {model_name_or_path: FacebookAI/roberta-base, task: mpqa, demo_mode: [standard, wrong_labels, random_support], split_seed: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
smoke:
  - {model_name_or_path: FacebookAI/roberta-base, task: sst2}
show:
  variants: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
  contrasts:
    - [none, standard]
    - [wrong_labels, standard]
    - [no_labels, standard]
    - [random_vocab, standard]
    - [random_support, standard]
  paper: null
claims:
  - {text: Pathological demonstrations do as well in LM-BFF, of: wrong_labels, over: standard, alike: true}
  - {text: Pathological demonstrations do as well in LM-BFF, of: random_support, over: standard, alike: true}
