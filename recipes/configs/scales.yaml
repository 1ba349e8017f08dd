# What `demo-trainer reproduce --scale` means for each kind of run. A list is an axis of the grid.
# Settings come from `config`, then from here, then from the experiment's `runs`, then from its own scale.
tagging:
  paper:
    config: zhang2022
    split_seed: [11, 42, 55, 87, 21]
    seed: [11, 42, 55]
    checkpoint_selection: validation
  cpu:
    config: zhang2022
    split_seed: [11, 42, 55, 87, 21]
    checkpoint_selection: last
    max_test_samples: 500
    max_bias_samples: 300
    precision: auto
    score_in_training_precision: true
  smoke:
    config: zhang2022
    split_seed: [11, 42]
    checkpoint_selection: last
    max_steps: 14
    per_device_train_batch_size: 8
    learning_rate: 4e-2
    max_test_samples: 12
    max_bias_samples: 12

classification:
  paper:
    config: jian2022
    split_seed: [13, 21, 42, 87, 100]
  cpu:  # The defaults of PromptConfig.
    model_name_or_path: FacebookAI/roberta-base
    split_seed: [13, 21, 42]
    seed: 42
    learning_rate: 1e-5
    per_device_train_batch_size: 8
    demo_sets: 2
    max_test_samples: 1000
    score_in_training_precision: true
  smoke:
    config: jian2022
    split_seed: 13
    max_steps: 2
    eval_steps: 2
    demo_sets: 2
    learning_rate: 1e-2

statistics: &without_training
  paper: &any_scale {model_name_or_path: bert-base-cased, k_shot: 5}
  cpu: *any_scale
  smoke: *any_scale

demonstrations: *without_training
