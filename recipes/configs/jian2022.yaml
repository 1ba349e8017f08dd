# The settings of Jian et al. 2022, "Contrastive Learning for Prompt-based Few-shot Language Learners".
# Add --task. Its split seeds are 13, 21, 42, 87 and 100. A run takes hours on a CPU.
model_name_or_path: FacebookAI/roberta-base
k_shot: 16
split_seed: 42
seed: 42

method: lmbff_supcon
second_view: both
step_order: contrastive_first
demo_sets: 16

precision: fp32
max_steps: 1000
per_device_train_batch_size: 16
learning_rate: 1e-5
lr_scheduler_type: linear
contrastive_learning_rate: 1e-5
contrastive_lr_scheduler_type: cosine
contrastive_temperature: 0.07
warmup_steps: 0
weight_decay: 0
max_grad_norm: 1

checkpoint_selection: validation
eval_steps: 100

per_task:
  sst2: {learning_rate: 1e-6}
  mr: {learning_rate: 1e-6}
  rte: {learning_rate: 1e-6, per_device_train_batch_size: 32}
  cr: {per_device_train_batch_size: 32}
  sst5: {per_device_train_batch_size: 40}
  trec: {per_device_train_batch_size: 32}
  mnli: {per_device_train_batch_size: 24, demo_sets: 4}
  snli: {per_device_train_batch_size: 32, demo_sets: 4}
  qqp: {per_device_train_batch_size: 32, demo_sets: 4}
