# Public copies, at fixed commits. Most are third parties', and grant no rights of their own.
repositories:
  fewner: INK-USC/fewNER/7ed977cf25ba3c10b0af646ef754f41ceaaf9ff3
  nltk: teropa/nlp/f89bc5a15b516208de1cfe2abe9692b7ed9a43e2
  nrb: armelyara/NER/be10bceaae8087b86e78ec5d6dd3062319ac004d
  prompts: ZhengxiangShi/PowerfulPromptFT/b4ecdea060847115e9909b442ab4eb15bcb2a2c4
  qqp: lanl/TTLoRAMoE/f2c87e05a39c4802456c92e292d7bd6de7c496f5
  snli: anthonywchen/generative-nli/aad500326efe82814047e6ea3b90b5fd8969e36b
  mnli: NLPfreshman0/MoRE/b31d8feb068640afbc3415c474984cf0a90a599b

tagging:
  conll2003:
    credit: Tjong Kim Sang and De Meulder 2003
    terms: Reuters text. For research under the NIST/Reuters agreement; it may not be redistributed.
    files:
      train: fewner:dataset/conll/train_all.txt
      validation: fewner:dataset/conll/dev.txt
      test: fewner:dataset/conll/test.txt
  conll2000:
    credit: Tjong Kim Sang and Buchholz 2000
    terms: Wall Street Journal text, which the shared task gives out for research.
    files:
      train: nltk:resources/corpora/conll2000/train.txt
      test: nltk:resources/corpora/conll2000/test.txt
  nrb:
    credit: Ghaddar et al. 2021
    terms: &wikipedia None are stated. The text is Wikipedia's, under CC BY-SA.
    files: {test: "nrb:data/NRB_WTS/en.nrb.conll"}
  wts:
    credit: Ghaddar et al. 2021
    terms: *wikipedia
    files: {test: "nrb:data/NRB_WTS/en.wts.conll"}

# `folder` is the set's name in the repository `prompts`. `labels` names the numbers 0, 1 and so on. A TSV file
# has its texts and label in `columns`, and a header unless `header` is false; a CSV file has label and text.
classification:
  sst2: {credit: Socher et al. 2013, terms: &research None are stated. It is given out for research., folder: SST-2, columns: [0, 1], labels: &polarity [negative, positive]}
  sst5: {credit: Socher et al. 2013, terms: *research, folder: sst-5, labels: [very negative, negative, neutral, positive, very positive]}
  mr: {credit: Pang and Lee 2005, terms: *research, folder: mr, labels: *polarity}
  cr: {credit: Hu and Liu 2004, terms: *research, folder: cr, labels: *polarity}
  mpqa: {credit: Wiebe et al. 2005, terms: "The MPQA corpus's, for research.", folder: mpqa, labels: *polarity}
  subj: {credit: Pang and Lee 2004, terms: *research, folder: subj, labels: [subjective, objective]}
  trec: {credit: Li and Roth 2002, terms: *research, folder: trec, labels: [description, entity, abbreviation, human, location, number]}
  cola: {credit: Warstadt et al. 2019, terms: "Excerpts from books and articles, for research.", folder: CoLA, columns: [3, 1], header: false, labels: [unacceptable, acceptable]}
  mrpc: {credit: Dolan and Brockett 2005, terms: Microsoft Research's licence., folder: MRPC, columns: [3, 4, 0], labels: [not_equivalent, equivalent]}
  rte: {credit: Dagan et al. 2005 and later challenges, terms: *research, folder: RTE, columns: [1, 2, -1]}
  qnli: {credit: Rajpurkar et al. 2016 and Wang et al. 2019, terms: CC BY-SA 4.0., folder: QNLI, columns: [1, 2, -1]}
  qqp:
    credit: Quora
    terms: Quora's terms of service; not for commercial use.
    folder: QQP
    columns: [3, 4, 5]
    labels: [not_duplicate, duplicate]
    files: {test: "qqp:datasets/qqp/validation-00000-of-00001.parquet"}
  snli:
    credit: Bowman et al. 2015
    terms: CC BY-SA 4.0.
    folder: SNLI
    columns: [7, 8, -1]
    files: {test: "snli:data/snli/dev.jsonl"}
  mnli:
    credit: Williams et al. 2018
    terms: The OANC's licence; its fiction is under CC BY, CC BY-SA or in the public domain.
    folder: MNLI
    columns: [8, 9, -1]
    dev: dev_matched
    labels: [entailment, neutral, contradiction]
    files:
      test: mnli:data/glue/mnli/validation_matched/data-00000-of-00001.arrow
      test_mismatched: mnli:data/glue/mnli/validation_mismatched/data-00000-of-00001.arrow
