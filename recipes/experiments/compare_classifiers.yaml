title: "Our methods and SetFit, each with its defaults"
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
  shared: {<<: *defaults, title: "lmbff, shared attention", method: lmbff, demo_attention: shared}
  finetune: {<<: *defaults, method: finetune}
  contrastive:
    method: contrastive
    model_name_or_path: &encoder sentence-transformers/all-mpnet-base-v2
    label_words: "{}"  # The labels' own names, as in the plain command.
  setfit: {kind: setfit, model_name_or_path: *encoder}  # It needs the extra `setfit`.
show:
  scores:
    accuracy: Accuracy
    train_seconds: Seconds of training
    test_seconds: Seconds of scoring
    total_seconds: Seconds of the whole run
cpu:
  - {variant: [lmbff_supcon, pet, lmbff, shared]}
  - {variant: [contrastive, setfit]}
  - {variant: contrastive, task: trec, split_seed: 13}
  - {variant: setfit, task: trec, split_seed: 13, max_steps: 200, precision: bf16}
  - {variant: lmbff_supcon, task: trec, split_seed: 13}
smoke:
  - {variant: pet, split_seed: 13, max_steps: 2}
