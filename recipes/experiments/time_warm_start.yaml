title: "Training time with and without the warm start, side by side; run it on an idle machine"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: [conll2003, crossner_ai]
  k_shot: 5
  split_seed: 11
  seed: 42
  test_file: validation.txt
  max_test_samples: 8
variants:
  warm: {title: The defaults, warm_start: auto, decoder: spans}
  plain: {title: "No warm start, argmax"}
show:
  scores: {train_seconds: Seconds of training, total_seconds: "Seconds in all, from loading to saving"}
smoke:
  - {dataset_name: conll2003, max_steps: 2}
