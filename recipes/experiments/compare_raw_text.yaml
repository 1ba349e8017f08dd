title: "The default tagger on words, on the same sentences as prose, and in the stock pipeline"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  k_shot: 5
  split_seed: 11
  seed: 42
  test_file: test.txt
  max_test_samples: 300
  decoder: spans
variants:
  standard: {title: The defaults, output: raw_text, warm_start: auto, tokenization: text, demo_share: 0.25}
show:
  scores: {tagger_f1: F1 of Tagger on raw text}
  columns: {words_f1: As words, pipeline_f1: The stock pipeline}
cpu:
  - {dataset_name: tickets, k_shot: null, test_file: test.jsonl}
  - {dataset_name: [conll2003, wikigold, wnut17, bc5cdr, mit_movie, crossner_ai]}
smoke:
  - {dataset_name: conll2003, max_steps: 2, max_test_samples: 4}
