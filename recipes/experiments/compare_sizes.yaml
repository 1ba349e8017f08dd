title: "What labelled sentences buy, on validation sentences"
kind: sizes
report: curve
runs:
  model_name_or_path: FacebookAI/roberta-base
  seed: 42
  test_file: validation.txt
  max_test_samples: 200
  warm_start: auto
  decoder: spans
  tokenization: text
  demo_mode: none
  sizes: "0 10 30 100 300 1000"
variants:
  head: {title: The head alone}
  layers: {title: The upper half of the layers too, frozen_layers: 6}
cpu:
  - {variant: head, dataset_name: [conll2003, wikigold, wnut17, bc5cdr, crossner_ai]}
  - {variant: head, dataset_name: mit_movie, test_file: train.txt}  # It has no validation file.
  - {variant: layers, dataset_name: conll2003, sizes: "100 300 1000"}
  - {variant: layers, dataset_name: mit_movie, test_file: train.txt, sizes: "100 300 1000"}
smoke:
  - {variant: head, dataset_name: conll2003, sizes: "0 3", max_test_samples: 4}
