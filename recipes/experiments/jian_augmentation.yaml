title: "Jian et al.: text augmentations against templates and demonstrations"
kind: classification
report: augmentations
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [lmbff, lmbff_supcon]
  second_view: [synonym_replacement, random_insertion, random_swap, random_deletion, eda, both]
cpu:
  - {task: sst2}
smoke:
  - {task: sst2}
