title: "Jian et al.: text augmentations against templates and demonstrations"
order: 13
kind: classification
report: methods
runs:
  task: [sst2, trec, subj, sst5, cola, mnli, snli, qnli, qqp, rte, mrpc, mr, mpqa, cr]
  method: [lmbff, lmbff_supcon]
  second_view: [synonym_replacement, random_insertion, random_swap, random_deletion, eda, both]
cpu:
  - {task: mpqa}
  # The paper's other two splits, for the views that it finds more than a point behind.
  # They were added after the first three had been scored, and the intervals do not allow for that.
  - {task: mpqa, second_view: [synonym_replacement, eda, both], split_seed: [87, 100]}
  # More splits than the paper has, to settle open claims. Their number was fixed before they were scored.
  - {task: mpqa, method: lmbff_supcon, second_view: [random_insertion, random_deletion, both], split_seed: [87, 100, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]}
smoke:
  - {task: sst2}
show:
  variants: [lmbff, synonym_replacement, random_insertion, random_swap, random_deletion, eda, lmbff_supcon]
  contrasts:
    - [lmbff_supcon, lmbff]
    - [lmbff_supcon, synonym_replacement]
    - [lmbff_supcon, random_insertion]
    - [lmbff_supcon, random_swap]
    - [lmbff_supcon, random_deletion]
    - [lmbff_supcon, eda]
  paper: poster
claims:
  - {text: Templates and demonstrations make a better view, of: lmbff_supcon, over: synonym_replacement, headline: "Templates and demonstrations make a better view than synonyms"}
  - {text: Templates and demonstrations make a better view, of: lmbff_supcon, over: random_insertion}
  - {text: Templates and demonstrations make a better view, of: lmbff_supcon, over: random_swap}
  - {text: Templates and demonstrations make a better view, of: lmbff_supcon, over: random_deletion}
  - {text: Templates and demonstrations make a better view, of: lmbff_supcon, over: eda, headline: They make a better view than EDA}
