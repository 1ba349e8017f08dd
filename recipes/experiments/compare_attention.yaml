title: "No demonstration, full attention and shared attention"
kind: tagging
report: comparison
runs:
  k_shot: 5
  split_seed: [11, 42, 55, 87, 21]
  max_test_samples: 500
  folder: "{variant}-{split_seed}"  # These runs keep their models.
variants:
  none: {demo_mode: none}
  full: {demo_attention: full}
  shared: {demo_attention: shared, output: pipeline}
show:
  scores:
    f1: F1
    tagger_f1: F1 of Tagger on the sentences as text
    pipeline_f1: F1 of the stock pipeline, which runs the model with full attention
    pipeline_word_f1: The same, with each word typed by its first character
cpu:
  - {config: zhang2022, dataset_name: conll2003}
smoke:
  - {config: zhang2022, dataset_name: conll2003, split_seed: 11, max_steps: 2, max_test_samples: 4}
