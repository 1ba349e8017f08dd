title: "Zhang et al., Figure 8: pathological demonstrations in LM-BFF"
kind: classification
report: prompt_modes
runs:
  model_name_or_path: FacebookAI/roberta-large
  task: [sst5, mnli]
  method: lmbff
  demo_mode: [none, standard, wrong_labels, no_labels, random_vocab, random_support]
cpu:
  - {model_name_or_path: FacebookAI/roberta-base}
smoke:
  - {split_seed: 13}
