# What the README and docs of release 0.1.0 offer, read from that release. Never remove an entry.

# Arguments in their order. `?` marks one with a default, and those after `|` are given by name only.
calls:
  demo_trainer:Classifier: model tokenizer prompt? | batch_size?
  demo_trainer:DemoDataCollator: >-
    tokenizer demonstration? padding? max_length? pad_to_multiple_of? label_pad_token_id? return_tensors?
  demo_trainer:DemoTrainer: >-
    model? args? data_collator? train_dataset? eval_dataset? processing_class? model_init? | demonstration?
    model_init_kwargs? **kwargs
  demo_trainer:Demonstration: >-
    text input_ids mode seed template length_ratio placement attention position_offset tag_scheme labels
    word_splitting word_pattern max_length window_overlap start_token_id separator_token_id vocabulary_sha256
  demo_trainer:DistillationTrainer: >-
    model? args? | unlabeled label_words? teacher_model? max_unlabeled_samples? proposer_steps?
    student_demonstration? held_out? **kwargs
  demo_trainer:PromptDataCollator: >-
    tokenizer support template? label_words? | method? mode? second_view? further_templates?
    augmentation_rate? similarity_model? demo_sets? max_length? seed?
  demo_trainer:PromptTrainer: >-
    model? args? data_collator? train_dataset? eval_dataset? processing_class? model_init? |
    model_init_kwargs? **kwargs
  demo_trainer:Tagger: model tokenizer demonstration? | batch_size?
  demo_trainer:load_corpus: >-
    source | split? types? tokens_column? tags_column? label_names? format? encoding? **kwargs
  demo_trainer:load_texts: source | split? text_columns? label_column? label_names? encoding? **kwargs
  demo_trainer:sample_k_shot: dataset k seed?
  demo_trainer:train_ensemble: model args train_dataset size | **kwargs
  demo_trainer:train_tagger: support label_words? unlabeled? args? | model? **kwargs
  demo_trainer:Tagger.__call__: self texts batch_size?
  demo_trainer:Tagger.stream: self texts batch_size?
  demo_trainer:Tagger.predict_tags: self sentences batch_size?
  demo_trainer:Tagger.predict_probabilities: self sentences batch_size?
  demo_trainer:Tagger.from_pretrained: >-
    name_or_path | backend? device? dtype? batch_size? revision? token? subfolder? cache_dir?
    local_files_only?
  demo_trainer:Tagger.save_pretrained: self save_directory | onnx?
  demo_trainer:Tagger.push_to_hub: self repo_id | commit_message? onnx? private? revision? token?
  demo_trainer:Classifier.__call__: self inputs batch_size?
  demo_trainer:Classifier.stream: self inputs batch_size?
  demo_trainer:Classifier.predict_logits: self inputs batch_size?
  demo_trainer:Classifier.predict_probabilities: self inputs batch_size?
  demo_trainer:Classifier.from_pretrained: >-
    name_or_path | device? dtype? batch_size? revision? token? subfolder? cache_dir? local_files_only?
  demo_trainer:Classifier.save_pretrained: self save_directory
  demo_trainer:Classifier.push_to_hub: self repo_id | commit_message? private? revision? token?
  demo_trainer:Demonstration.from_dataset: >-
    dataset tokenizer mode? | template? selection? examples? length_ratio? seed? placement? tag_scheme?
    label_names? word_splitting? max_length?
  demo_trainer:Demonstration.from_pretrained: name_or_path | **kwargs
  demo_trainer:Demonstration.save_pretrained: self save_directory
  demo_trainer:DemoDataCollator.__call__: self features return_tensors?
  demo_trainer:DemoDataCollator.from_pretrained: name_or_path tokenizer? | **kwargs
  demo_trainer:PromptDataCollator.__call__: self features
  demo_trainer:PromptDataCollator.class_batch: self features
  demo_trainer:PromptDataCollator.set_epoch: self epoch
  demo_trainer:DemoTrainer.train: self resume_from_checkpoint? | *args **kwargs
  demo_trainer:DemoTrainer.evaluate: self eval_dataset? | *args **kwargs
  demo_trainer:DemoTrainer.predict: self test_dataset ignore_keys? metric_key_prefix?
  demo_trainer:DemoTrainer.save_model: self output_dir? _internal_call?
  demo_trainer:DemoTrainer.push_to_hub: >-
    self commit_message? blocking? token? revision? private? | **kwargs
  demo_trainer:DistillationTrainer.train: self resume_from_checkpoint? | *args **kwargs
  demo_trainer:DistillationTrainer.evaluate: self eval_dataset? | *args **kwargs
  demo_trainer:DistillationTrainer.predict: self test_dataset ignore_keys? metric_key_prefix?
  demo_trainer:DistillationTrainer.save_model: self output_dir? _internal_call?
  demo_trainer:DistillationTrainer.push_to_hub: >-
    self commit_message? blocking? token? revision? private? | **kwargs
  demo_trainer:PromptTrainer.train: self resume_from_checkpoint? | *args **kwargs
  demo_trainer:PromptTrainer.evaluate: self eval_dataset? | *args **kwargs
  demo_trainer:PromptTrainer.predict: self test_dataset ignore_keys? metric_key_prefix?
  demo_trainer:PromptTrainer.save_model: self output_dir? _internal_call?
  demo_trainer:PromptTrainer.push_to_hub: >-
    self commit_message? blocking? token? revision? private? | **kwargs
  demo_trainer.analysis.evaluation:evaluate_tagger: tagger dataset
  demo_trainer.analysis.evaluation:evaluate_classifier: classifier dataset
  demo_trainer.analysis.report:html_report: evaluation title
  demo_trainer.analysis.words:count_flips: gold before after
  demo_trainer.analysis.words:predict_entity_words: tagger dataset rename?
  demo_trainer.analysis.words:score_targets: words ignore?
  demo_trainer.data.corpus:read_corpus: >-
    source | split? tokens_column? tags_column? label_names? format? encoding? **kwargs
  demo_trainer.experiments.process:tune_process: ""

constants:
  - demo_trainer:DemoTrainerError
  - demo_trainer.analysis.words:NRB_TYPES

# The configs also have every field of TrainingArguments.
members:
  demo_trainer:DemoConfig: >-
    checkpoint_selection eval_every_epochs early_stopping_patience overwrite_output_dir demo_mode
    demo_template demo_selection demo_examples demo_length_ratio demo_seed demo_attention demo_placement
    tag_scheme word_splitting max_length label_all_tokens score_against_io start_at_priors
  demo_trainer:PromptConfig: >-
    checkpoint_selection eval_every_epochs early_stopping_patience overwrite_output_dir method task template
    label_words further_templates positive_label max_length demo_mode demo_sets demo_seed
    demo_similarity_model second_view augmentation_rate step_order contrastive_learning_rate
    contrastive_lr_scheduler_type contrastive_temperature
  demo_trainer:Demonstration: text
  demo_trainer.analysis.evaluation:Evaluation: scores confusion
  demo_trainer.analysis.words:WordPrediction: gold predicted confidence
  demo_trainer.data.report:ReadReport: format counts

attributes:
  DemoTrainer: demonstration
  DistillationTrainer: demonstration pool
  DemoDataCollator: tokenizer
  PromptDataCollator: tokenizer examples callback
  Classifier: labels

# Positional arguments and flags, with their choices after `=`. A command that ends in --help_all also has a
# flag for every field of TrainingArguments.
commands:
  demo-trainer inspect --help: >-
    source --revision --format --encoding --split --tokens_column --tags_column --tag_names --text_columns
    --label_column --class_names
  demo-trainer evaluate --help: >-
    model --revision --device --backend=torch,onnx --dtype=float32,bfloat16,float16,int8 --batch_size data
    --report --output_file --max_samples --format --encoding --split --tokens_column --tags_column --tag_names
    --text_columns --label_column --class_names
  demo-trainer predict --help: >-
    model --revision --device --backend=torch,onnx --dtype=float32,bfloat16,float16,int8 --batch_size texts
    --file --input_format=lines,document,jsonl,table --encoding
    --format=text,jsonl,conll,html,label-studio,csv --output_file --color=auto,always,never
  demo-trainer suggest --help: >-
    model --revision --device --backend=torch,onnx --dtype=float32,bfloat16,float16,int8 --batch_size
    --unlabeled_file --file --count --exclude --max_unlabeled_samples --encoding
    --format=text,jsonl,conll,html,label-studio,csv --output_file
  demo-trainer export --help: model --output_dir --dtype=float32,int8 --revision
  demo-trainer benchmark --help: >-
    test_file --train_file --model_name_or_path --k_shot --split_seed --sentences --repeats --device=cpu,cuda
    --types --parts=tagging,training,types,memory,stream --output_file
  demo-trainer reproduce --help: >-
    names --list --scale=paper,cpu,smoke --output_dir --data_dir --only --dry_run --report_only --page
  demo-trainer prepare-data --help: folder names --ontonotes --accept_terms --mirror
  demo-trainer train --kind tagging --help_all: &tagging >-
    --model_name_or_path --model_revision --train_file --validation_file --test_file --dataset_name
    --dataset_config_name --data_dir --tokens_column --tags_column --tag_names --encoding --types --k_shot
    --split_seed --max_test_samples --max_validation_samples --format --unlabeled_file --label_words
    --teacher_model --max_unlabeled_samples --proposer_steps --student_demonstration
    --no_restore_callback_states_from_checkpoint --checkpoint_selection --eval_every_epochs
    --early_stopping_patience --overwrite_output_dir --demo_mode --demo_template --demo_selection
    --demo_examples --demo_length_ratio --demo_seed --demo_attention --demo_placement --tag_scheme
    --word_splitting --max_length --label_all_tokens --no_label_all_tokens --score_against_io
    --start_at_priors --no_start_at_priors --config --precision=auto,fp32,bf16,fp16
  demo-trainer train --kind classification --help_all: &classification >-
    --model_name_or_path --model_revision --train_file --validation_file --test_file --dataset_name
    --dataset_config_name --data_dir --text_columns --label_column --class_names --encoding --k_shot
    --split_seed --max_test_samples --max_validation_samples --ensemble_size
    --no_restore_callback_states_from_checkpoint --checkpoint_selection --eval_every_epochs
    --early_stopping_patience --overwrite_output_dir --method --task --template --label_words
    --further_templates --positive_label --max_length --demo_mode --demo_sets --demo_seed
    --demo_similarity_model --second_view --augmentation_rate --step_order --contrastive_learning_rate
    --contrastive_lr_scheduler_type --contrastive_temperature --config --precision=auto,fp32,bf16,fp16
  recipes/ner_demo.py --help_all: *tagging
  recipes/prompt_demo.py --help_all: *classification
  recipes/ablate_student.py --help: >-
    --dataset_name --data_dir --model_name_or_path --max_validation_samples --learning_rate --label_words
    --split_seed --proposer_steps --max_unlabeled_samples --max_steps
  recipes/ablate_teacher.py --help: >-
    --dataset_name --data_dir --model_name_or_path --max_validation_samples --learning_rate --label_words
    --split_seed --proposer_steps
  recipes/compare_attention.py --help: >-
    --train_file --test_file --output_dir --config --variants=none,full,shared --split_seeds
    --max_test_samples
  recipes/compare_classifiers.py --help: >-
    --task --data_dir --output_dir --methods --split_seeds --max_test_samples --setfit_model
  recipes/compare_distillation.py --help: >-
    --dataset_name --data_dir --output_dir --variants=standard,words,derived,given --split_seeds
    --score_on=validation,test --max_test_samples --max_unlabeled_samples --max_bias_samples
  recipes/compare_pipeline.py --help: checkpoint --file --max_samples --styles=spaced,punctuated
  recipes/compare_suggestions.py --help: >-
    --dataset_name --data_dir --model_name_or_path --max_validation_samples --learning_rate --split_seeds
    --count --max_unlabeled_samples --max_steps
  recipes/measure_growth.py --help: model --read --predict
  recipes/stock_trainer.py --help: >-
    --model_name_or_path --train_file --output_dir --max_steps --save_steps

experiments: >-
  jian_augmentation jian_ensemble jian_finetuning jian_hardest jian_main zhang_figure3 zhang_figure4
  zhang_figure5 zhang_figure6 zhang_figure7 zhang_figure8 zhang_table2 zhang_table3 zhang_table4 zhang_table5
  zhang_tables6_7
files: >-
  recipes/configs/jian2022.yaml recipes/configs/scales.yaml recipes/configs/zhang2022.yaml
  recipes/accelerate_configs/multi_gpu.yaml recipes/accelerate_configs/multi_node.yaml
  recipes/accelerate_configs/single_device.yaml recipes/label_words/bc5cdr.yaml
  recipes/label_words/conll2003.yaml recipes/label_words/crossner_ai.yaml recipes/label_words/mit_movie.yaml
  recipes/label_words/wikigold.yaml recipes/label_words/wnut17.yaml .ci/run .ci/check-wheel
make: install demo test lint model-cards reproduction-page
