# The permissively licensed corpora of the warm start for xlm-roberta-base. warm_start_english.yaml explains the settings.
multiconer2.txt: {weight: 2}
btc.txt: {weight: 2}
snips.txt: {weight: 0.4, types: {artist: musician, timeRange: date or time, facility: amenity, entity_name: creative work}}
english/clinical_trials.*: {}
english/craft.*: {weight: 0.5}
english/github_software.*: {weight: 0.3, types: {language: programming language}}
english/job_ads.*: {teaches_mentions: false}
english/multidogo_*: {weight: 0.3, types: {name: customer, quantity: count}}
english/product_titles.*: {weight: 0.4, teaches_mentions: false}
english/synthetic_prose.*: {types: {model: machine learning model}}
multilingual/crosswoz.*: {weight: 1.5}
multilingual/dates.*: {weight: 0.3}
multilingual/factrueval.*: {weight: 1.5}
multilingual/germeval.*: {weight: 2.5}
multilingual/kaznerd.*: {weight: 2, types: {language: natural language}}
multilingual/lener.*: {weight: 1.5}
multilingual/massive.*: {weight: 0.2}
multilingual/mobie.*: {weight: 0.7}
multilingual/multiconer1.zh.*: {weight: 6}
multilingual/multiconer1.[eknrt]*: {weight: 1.3}
multilingual/multiconer2.de.*: {weight: 1.3}
multilingual/multiconer2.[bfh]*: {weight: 0.5}
multilingual/nerp.*: {}
multilingual/norne.*: {weight: 2}
multilingual/ronec.*: {types: {person: character, language: natural language}}
multilingual/thainer.*: {}
multilingual/units.*: {}
multilingual/wikiner.*: {weight: 2}
