# The corpora of the packaged warm start, and each one's share of the sentences.
multiconer2:
  share: 0.46
  restore_case: true
  common_types: [AnatomicalStructure, Clothing, Disease, Drink, Food, MedicalProcedure, Medication/Vaccine, Symptom]
snips: {share: 0.14}
uner: {share: 0.12}
gum: {share: 0.09, teaches_mentions: false}
btc: {share: 0.08}
slurp: {share: 0.07}
anem: {share: 0.04, teaches_mentions: false}
