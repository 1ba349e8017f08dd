# The same four types as CoNLL03, in encyclopaedia text.
PER: [person, man, woman, player, politician]
LOC: [country, city, place, region, town]
ORG: [company, organization, team, party, agency]
MISC: [nationality, language, adjective, event, tournament]
