# The permissively licensed English corpora of the warm start for roberta-base.
#
# A key is a pattern of files in the folder of corpora. Its settings, all optional:
#   weight            Scales its share of the sentences, which is otherwise by its size and its number of types.
#   types             The kind of a type whose name means something else here. See warm_start_kinds.yaml.
#   teaches_mentions  False if it labels verbs or long phrases, which would mislead the mention head.
multiconer2.txt: {weight: 5}
btc.txt: {weight: 6}
snips.txt: {types: {artist: musician, timeRange: date or time, facility: amenity, entity_name: creative work}}
slurp.txt: {weight: 0.7}
english/clinical_trials.*: {weight: 3}
english/craft.*: {weight: 1.3}
english/cyner.*: {}
english/dates.*: {}
english/fuel_cells.*: {weight: 0.4, types: {device: apparatus}}
english/github_software.*: {types: {language: programming language}}
english/job_ads.*: {teaches_mentions: false}
english/litbank.*: {weight: 0.4, teaches_mentions: false, types: {person: character, facility: setting, location: setting, vehicle: means of transport}}
english/maintenance.*: {weight: 0.7, teaches_mentions: false}
english/materials_synthesis.*: {weight: 0.5, teaches_mentions: false}
english/multidogo_*: {weight: 0.5, types: {name: customer, quantity: count}}
english/music_requests.*: {weight: 2, types: {artist: musician}}
english/pii_nano.*: {types: {title: job title, license: identifier}}
english/product_titles.*: {weight: 0.7, teaches_mentions: false}
english/quantities.*: {weight: 0.6}
english/re3d.*: {weight: 2, teaches_mentions: false}
english/recipes.*: {weight: 0.5, teaches_mentions: false, types: {quantity: count}}
english/reddit_drugs.*: {weight: 2}
english/reddit_food.*: {weight: 1.5}
english/restaurants8k.*: {weight: 0.5}
english/sec_filings.*: {types: {person: character}, teaches_mentions: false}
english/skillspan.*: {weight: 1.5, teaches_mentions: false}
english/software_mentions.*: {}
english/synthetic_prose.*: {weight: 2.5, types: {model: machine learning model}}
english/units.*: {}
english/wet_lab.*: {weight: 0.4, teaches_mentions: false, types: {time: duration, device: apparatus}}
