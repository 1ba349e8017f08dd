# From the shared task's definitions. MISC has nationalities, languages, events and titles.
PER: [person, man, woman, player, politician]
LOC: [country, city, place, region, town]
ORG: [company, organization, team, party, agency]
MISC: [nationality, language, adjective, event, tournament]
