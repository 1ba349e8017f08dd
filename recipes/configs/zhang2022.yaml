# The settings of Zhang et al. 2022, "Robustness of Demonstration-based Learning Under Limited Data Scenario".
# Its split seeds are 11, 42, 55, 87 and 21; its training seeds 11, 42 and 55.
model_name_or_path: bert-base-cased
k_shot: 5
split_seed: 42
seed: 42

demo_mode: standard
demo_template: context
demo_selection: frequent
demo_seed: 42
demo_attention: full
demo_share: 0.75
tokenization: words
tag_scheme: io
score_against_io: true
label_all_tokens: false
start_at_priors: false
warm_start: none
decoder: argmax

precision: fp32
per_device_train_batch_size: 4
num_train_epochs: 50
learning_rate: 2e-5
lr_scheduler_type: linear
warmup_steps: 0
weight_decay: 0
max_grad_norm: 1

# The paper keeps the checkpoint that is best on the full validation set. These two settings apply
# when you give --validation_file; without one, the last checkpoint is kept.
eval_every_epochs: 2
early_stopping_patience: 20
