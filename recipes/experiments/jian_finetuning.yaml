title: "Jian et al.: standard against prompt-based fine-tuning"
kind: classification
report: finetuning
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [finetune, pet, lmbff]
cpu:
  - {task: sst2}
  - {task: trec, max_steps: 60, learning_rate: 2e-5}
smoke:
  - {task: [sst2, mnli]}
