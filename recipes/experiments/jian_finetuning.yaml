title: "Jian et al.: standard against prompt-based fine-tuning"
order: 16
kind: classification
report: methods
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [finetune, pet, lmbff]
cpu:
  - {task: mpqa}
smoke:
  - {task: mrpc}
show:
  variants: [finetune, pet, lmbff]
  contrasts:
    - [pet, finetune]
    - [lmbff, finetune]
  paper: poster
claims:
  - {text: A prompt beats standard fine-tuning, of: pet, over: finetune, headline: A prompt beats standard fine-tuning}
