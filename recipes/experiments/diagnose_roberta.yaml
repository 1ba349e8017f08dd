title: "RoBERTa without a demonstration, step by step from the cpu scale towards Zhang et al.'s protocol"
kind: tagging
report: comparison
runs:  # Those of zhang_table4, whose records the first variant shares.
  config: zhang2022
  model_name_or_path: FacebookAI/roberta-base
  dataset_name: conll2003
  demo_mode: none
  split_seed: [11, 42, 55, 87, 21]
  checkpoint_selection: last
  max_test_samples: 500
  max_bias_samples: 300
  precision: auto
  score_in_training_precision: true
variants:  # Each adds to the one before it.
  ours: {title: "As in zhang_table4, on all five splits"}
  tokens: &tokens {title: "The authors' tokens, and another training seed", word_splitting: whitespace, seed: 11}
  selected:
    <<: *tokens
    title: "Those, the best checkpoint on 500 validation sentences, and the whole test set"
    max_test_samples: null
    checkpoint_selection: validation
    max_validation_samples: 500
show:
  scores: {f1: F1}
  columns: {precision: Precision, recall: Recall}
smoke:
  - {variant: selected, split_seed: 11, max_steps: 2}
