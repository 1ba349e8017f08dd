title: "The method contrastive and SetFit on intents, with the same encoder and precision"
kind: classification
report: comparison
runs:
  model_name_or_path: sentence-transformers/all-mpnet-base-v2
  corpus_folder: intents
  dataset_name: [banking77, clinc150]
  train_file: train_5shot.csv
  test_file: test.csv
  seed: 42
  precision: bf16
variants:
  contrastive: &ours {method: contrastive, score_in_training_precision: true}
  text: {<<: *ours, title: "contrastive, with unlabelled text", unlabeled_file: train.csv}
  # It needs the extra `setfit`. Its default is one pass over all pairs, which would take hours.
  setfit: {kind: setfit, title: "SetFit, 200 steps", max_steps: 200}
show:
  scores: {accuracy: Accuracy, micro_f1: Micro F1}
  columns: {mean_score: Mean score, scope_auc: In against out of scope, train_seconds: "Training, s"}
cpu:
  - {dataset_name: banking77}
  - {dataset_name: clinc150, variant: contrastive, out_of_scope_file: out_of_scope_test.csv}
  - {dataset_name: clinc150, variant: [text, setfit]}
  - {dataset_name: nlupp_banking, variant: [contrastive, setfit], train_file: train_small.jsonl, test_file: test.jsonl}
smoke:
  - {variant: contrastive, corpus_folder: classification, dataset_name: sst2, train_file: 16-13/train.tsv, test_file: test.tsv, max_steps: 2}
