title: "PET on TREC: the splits, the number of updates, and the paper's length"
kind: classification
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  task: trec
  method: pet
  split_seed: 13
  seed: 42
  max_steps: 60
  learning_rate: 2e-5
  per_device_train_batch_size: 8
  demo_sets: 2
  max_test_samples: 1000
variants:
  short: {title: "PET, 60 steps"}
  supcon: {title: "PET + SupCon, 60 steps of two updates", method: pet_supcon}
  doubled: {title: "PET, 120 steps", max_steps: 120, score_in_training_precision: true}
  long:
    title: "PET, the paper's 1,000 steps, rate and choice of checkpoint"
    max_steps: 1000
    learning_rate: 1e-5
    checkpoint_selection: validation
    eval_steps: 100
    score_in_training_precision: true
show:
  scores: {accuracy: Accuracy}
  columns: {abbreviation_precision: Precision of abbreviation, description_recall: Recall of description}
cpu:
  - {}
  - {variant: short, split_seed: [21, 42, 87, 100], score_in_training_precision: true}
smoke:
  - {variant: short, max_steps: 2}
