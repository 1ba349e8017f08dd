title: "What the warm start and the span decoder add to five mentions per type, on test sentences"
kind: tagging
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  k_shot: 5
  split_seed: [11, 42]
  seed: 42
  test_file: test.txt
variants:
  warm: {title: The defaults, warm_start: auto, decoder: spans, tokenization: text, demo_share: 0.25}
  plain: {title: "No warm start, argmax"}
show:
  scores: {f1: F1, nrb_f1: F1 on NRB, wts_f1: F1 on WTS, train_seconds: Seconds of training}
  columns: {precision: Precision, mean_score: Mean score, score_auc: AUC}
cpu:
  - {dataset_name: conll2003, split_seed: [11, 42, 55, 87, 21], max_test_samples: null, output: name_bias, max_bias_samples: 300}
  - {dataset_name: [wikigold, wnut17, bc5cdr, mit_movie, crossner_ai], max_test_samples: 1000}
  - {dataset_name: conll2000, variant: warm, max_test_samples: 1000}  # Chunks get no warm start anyway.
  - {dataset_name: tickets, k_shot: null, test_file: test.jsonl}
smoke:
  - {dataset_name: conll2003, split_seed: 11, max_steps: 2, max_test_samples: 4, output: name_bias, max_bias_samples: 4}
