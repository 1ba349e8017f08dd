title: "The prompt methods and SetFit, each with its defaults"
kind: classification
report: comparison
runs:
  model_name_or_path: FacebookAI/roberta-base
  task: sst2
  split_seed: [13, 21]
  seed: 42
  max_test_samples: 1000
variants:
  pet: &defaults
    method: pet
    # The defaults of PromptConfig are written out, so that a record is not reused after one has changed.
    learning_rate: 1e-5
    per_device_train_batch_size: 8
    demo_sets: 2
  pet_supcon: {<<: *defaults, method: pet_supcon}
  lmbff: {<<: *defaults, method: lmbff}
  lmbff_supcon: {<<: *defaults, method: lmbff_supcon}
  finetune: {<<: *defaults, method: finetune}
  setfit: {kind: setfit}  # It needs the extra `setfit`.
show:
  scores:
    accuracy: Accuracy
    train_seconds: Seconds of training
    test_seconds: Seconds of scoring
    total_seconds: Seconds of the whole run
cpu:
  - {variant: [lmbff_supcon, pet, lmbff]}
  - {variant: setfit, model_name_or_path: sentence-transformers/all-mpnet-base-v2}
smoke:
  - {variant: pet, split_seed: 13, max_steps: 2}
