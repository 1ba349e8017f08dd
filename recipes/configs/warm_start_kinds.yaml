# What the types of a warm start's corpora mean. This file is model-written.
#
# Each entry is a kind of mention. A corpus's type is of the kind that has its name, or that lists it under
# `types`. A type with no entry is a kind of its own, known by its name alone.
#
#   names     Other ways to ask for the kind.
#   foreign   The same in other languages, for a multilingual encoder.
#   is_a      The wider kind. Asking for that finds these mentions too.
#   capitals  Whether its mentions are written with capitals. Narrower kinds inherit this.
#   words     Words that are mentions of it, where a corpus leaves them unlabelled.

# People
person:
  capitals: true
  types: [per, other per, other person, name, approver name]
  names: [people, person name, name, full name, individual, human, man, woman, personal name, named person]
  foreign: [Person, persona, personne, pessoa, persoon, человек, kişi, 人名, 姓名, 人物, 사람, شخص, व्यक्ति, nombre, osoba]
customer: {is_a: person, names: [customer name, client, name, person, account holder, passenger, caller, patient name]}
first name: {is_a: person, names: [given name, forename, christian name]}
last name: {is_a: person, names: [surname, family name]}
artist:
  is_a: person
  names: [performer, entertainer, actor, singer, writer, author, director, painter, musician, celebrity, composer]
  foreign: [Künstler, artista, artiste, художник, 艺术家, 歌手]
musician:
  is_a: artist
  types: [artist name]
  names: [singer, artist, music artist, band or singer, recording artist, performer]
  foreign: [Sänger, cantante, chanteur, 歌手]
athlete: {is_a: person, names: [player, sportsperson, sports player, footballer, competitor], foreign: [Sportler, deportista, 运动员]}
politician:
  is_a: person
  names: [statesman, political leader, ruler, president, minister, government official, monarch]
  foreign: [Politiker, político, политик, 政治家]
sports manager: {is_a: person, names: [coach, team manager, trainer, head coach], foreign: [Trainer, entrenador]}
scientist: {is_a: person, names: [researcher, scholar, academic, professor, inventor, physicist], foreign: [Wissenschaftler, científico, 科学家]}
cleric: {is_a: person, names: [priest, bishop, religious leader, clergy, saint], foreign: [Geistlicher, sacerdote]}
character: {names: [person or role, reference to a person, someone, people mentioned, participant]}
relation: {names: [relative, family member, relationship, kinship], foreign: [Verwandter, familiar, 亲属]}
job title:
  types: [occupation]
  names: [occupation, profession, position, role, job, title, post]
  foreign: [Beruf, cargo, profesión, métier, должность, 职位, 职称, 職業]
user name: {types: [username, userid, user id], names: [username, handle, login, account name, user]}
gender: {names: [sex, gender group]}
age: {is_a: measurement, types: [age range], names: [years old, age group], foreign: [Alter, edad, 年龄]}

# Organizations
organization:
  capitals: true
  types: [org]
  names: [organisation, institution, organization name, company or institution, agency, association, party, group]
  foreign: [Organisation, organización, organização, organisatie, организация, kuruluş, 组织, 机构, 組織, 기관, منظمة, संगठन]
company:
  is_a: organization
  types: [corporation, company name, organization company, business name, bank, developer]
  names: [corporation, business, firm, company name, enterprise, vendor, employer]
  foreign: [Unternehmen, Firma, empresa, entreprise, компания, şirket, 公司, 企业, 会社, 회사]
public corporation: {is_a: company, types: [public corp], names: [public company, listed company, corporation, company]}
private corporation: {is_a: company, types: [private corp], names: [private company, company, firm]}
car manufacturer: {is_a: company, types: [car brand], names: [car maker, automaker, car brand, vehicle make, manufacturer]}
aerospace manufacturer: {is_a: company, names: [aircraft maker, aircraft manufacturer, aerospace company]}
transport agency: {is_a: company, names: [transport company, taxi company, carrier]}
brand: {is_a: company, names: [brand name, manufacturer, maker, make, supplier, trademark], foreign: [Marke, marca, 品牌]}
group: {is_a: organization, names: [team, band, group of people, club, party], foreign: [Gruppe, grupo, группа, 团体]}
musical group: {is_a: group, types: [musical grp], names: [band, music group, rock band, ensemble, orchestra], foreign: [Band, banda, 乐队]}
sports group: {is_a: group, types: [sports grp], names: [sports team, team, club, football club, sports league], foreign: [Mannschaft, equipo, 球队]}

# Places
location:
  capitals: true
  types: [loc, place name, other loc, other location]
  names: [place, place name, geographic location, area, region, city or country, site, where]
  foreign: [Ort, lugar, lieu, local, locatie, luogo, место, yer, 地点, 地名, 場所, 장소, مكان, स्थान]
geopolitical entity:
  is_a: location
  types: [human settlement, geopolitical place, geopolitical actor]
  names: [settlement, city or country, town, city, country, region, state, village, administrative area]
  foreign: [Stadt oder Land, ciudad o país, населённый пункт, 行政区]
city:
  is_a: geopolitical entity
  types: [location city, current city, new city]
  names: [town, city name, municipality, village]
  foreign: [Stadt, ciudad, ville, cidade, город, 城市, 都市]
departure city: {is_a: city, names: [origin, from city, place of departure]}
arrival city: {is_a: city, names: [destination, to city, place of arrival]}
country: {is_a: geopolitical entity, names: [nation, country name, sovereign state], foreign: [Land, país, pays, страна, 国家]}
state: {is_a: geopolitical entity, names: [province, US state, federal state, territory]}
facility:
  is_a: location
  types: [poi]
  names: [building, venue, structure, landmark, stadium, museum, point of interest, hospital]
  foreign: [Gebäude, edificio, bâtiment, здание, 设施, 建筑]
station: {is_a: facility, types: [location stop], names: [railway station, train station, stop, airport, transit station], foreign: [Bahnhof, Haltestelle, estación]}
restaurant: {is_a: facility, types: [restaurant name], names: [restaurant name, eatery, diner, cafe], foreign: [餐馆, restaurante]}
cinema: {is_a: facility, types: [location name], names: [movie theater, theatre name]}
hotel: {is_a: facility, names: [hotel name, accommodation], foreign: [酒店]}
attraction: {is_a: facility, names: [tourist attraction, sight, landmark], foreign: [景点]}
park: {is_a: location, types: [geographic poi], names: [nature reserve, national park, forest, natural landmark]}
street: {is_a: location, types: [location street], names: [road, street name, highway], foreign: [Straße, calle]}
route: {is_a: location, types: [location route], names: [line, motorway, train line], foreign: [Strecke, Linie]}
address: {is_a: location, names: [street address, postal address, home address, mailing address], foreign: [Adresse, dirección, 地址]}
setting: {names: [place, room or building, scene, physical place]}
house place: {names: [room, part of the house], foreign: [Zimmer, habitación, 房间]}

# Other names
miscellaneous:
  capitals: true
  types: [other name]
  names: [other name, miscellaneous name, other entity, miscellaneous entity, other]
  foreign: [Sonstiges, otros, miscelánea, divers, прочее, 其他]
nationality:
  is_a: miscellaneous
  types: [nationality or group, derived from location, derived from name, ethnicity]
  names: [demonym, nationality or religion, ethnicity, national or political group, citizenship, origin, language]
  foreign: [Nationalität, nacionalidad, nationalité, национальность, 国籍, 民族]
  words: [afghan, african, albanian, algerian, american, americans, arab, arabic, argentine, armenian, asian, australian,
    austrian, belgian, brazilian, british, buddhist, bulgarian, canadian, catholic, chilean, chinese, colombian, croatian,
    cuban, czech, danish, dutch, egyptian, english, estonian, ethiopian, european, filipino, finnish, french, german,
    germans, greek, hebrew, hindu, hungarian, icelandic, indian, indonesian, iranian, iraqi, irish, islamic, israeli,
    italian, jamaican, japanese, jewish, jews, kenyan, korean, lebanese, malaysian, mexican, moroccan, muslim, muslims,
    nigerian, norwegian, pakistani, palestinian, persian, peruvian, polish, portuguese, protestant, romanian, russian,
    russians, scottish, serbian, slovak, spanish, swedish, swiss, syrian, taiwanese, thai, turkish, ukrainian, venezuelan,
    vietnamese, welsh]
natural language: {is_a: nationality, types: [language fluency], names: [language, spoken language], foreign: [Sprache, idioma, 语言]}
event:
  is_a: miscellaneous
  names: [named event, festival, competition, war, tournament, conference]
  foreign: [Ereignis, evento, événement, событие, 事件]
creative work:
  is_a: miscellaneous
  types: [work of art, object name]
  names: [work of art, title, work, book or film, song or movie, title of a work]
  foreign: [Werk, obra, œuvre, произведение, 作品]
visual work:
  is_a: creative work
  types: [movie name]
  names: [film, movie, television show, movie title, series, show, video game]
  foreign: [Film, película, фильм, 电影]
written work:
  is_a: creative work
  types: [audiobook name]
  names: [book, novel, publication, magazine, newspaper, journal, poem, book title]
  foreign: [Buch, libro, livre, книга, 书名]
musical work: {is_a: creative work, names: [song, album, piece of music, song title, composition, record], foreign: [Lied, canción, 歌曲]}
song: {is_a: musical work, types: [track, song name], names: [track, song title, tune, single], foreign: [Lied, canción, 歌曲]}
album: {is_a: musical work, types: [music album], names: [album title, music album, record]}
art work: {is_a: creative work, names: [painting, sculpture, artwork, statue]}
playlist: {types: [playlist name], names: [playlist name, music list]}
law:
  is_a: miscellaneous
  types: [legislation, document reference]
  names: [legislation, statute, act, regulation, legal provision, treaty]
  foreign: [Gesetz, ley, lei, loi, закон, 法律]
legal case: {names: [court case, case number, precedent, ruling], foreign: [jurisprudência, Urteil]}

# Products and software
product:
  is_a: miscellaneous
  types: [other prod, other product, product or brand, item name]
  names: [product name, item, goods, device, gadget, equipment, merchandise]
  foreign: [Produkt, producto, produit, продукт, ürün, 产品, 製品, 제품]
model name: {is_a: product, types: [sub brand], names: [product line, product model, model, product name]}
vehicle: {is_a: product, types: [military platform], names: [car, ship, aircraft, vehicle model, train], foreign: [Fahrzeug, vehículo, 车辆]}
car model: {is_a: vehicle, names: [vehicle model, model of car, car]}
weapon: {capitals: false, is_a: product, names: [arms, armament, munition]}
clothing: {capitals: false, is_a: product, types: [shoe type], names: [garment, clothes, apparel, footwear, fashion item], foreign: [Kleidung, ropa]}
device: {capitals: false, is_a: product, types: [device type], names: [hardware, appliance, gadget, machine], foreign: [Gerät, dispositivo, 设备]}
software:
  is_a: product
  types: [application, software name, app name, system]
  names: [application, program, app, software product, tool, platform, computer program]
  foreign: [Software, programa, программа, 软件]
library: {is_a: software, types: [plugin], names: [software library, package, framework, plugin, module]}
operating system: {is_a: software, names: [OS, platform, system]}
programming language: {is_a: software, types: [programming environment], names: [language, coding language, computer language]}
malware: {is_a: software, names: [virus, malicious software, trojan, threat]}
website: {is_a: software, types: [service], names: [online service, web site, site, streaming service]}
machine learning model: {capitals: true, names: [model, AI model, neural network, system]}
method: {names: [technique, approach, procedure, algorithm]}
algorithm: {is_a: method, names: [method, protocol, computational technique]}
metric: {names: [measure, evaluation metric, score, performance measure]}
dataset: {capitals: true, types: [data set name], names: [data set, corpus, benchmark, database]}
version: {types: [release], names: [version number, release, software version]}
licence: {types: [license], names: [license, software license]}
code: {types: [code block], names: [code snippet, source code, command]}
class name: {is_a: code, types: [library class], names: [class, type name]}
function name: {is_a: code, types: [library function], names: [function, method name, API call]}
variable name: {is_a: code, types: [library variable], names: [variable, parameter, field name]}
file name: {names: [file, file path, filename]}
file type: {names: [file format, extension, format]}
user interface element: {names: [UI element, widget, control]}
error name: {names: [error, exception, error code]}
vulnerability: {names: [security flaw, exploit, CVE]}
indicator: {names: [indicator of compromise, hash or domain, technical identifier]}

# Medicine and science
medical condition:
  names: [condition, illness, disease, disorder, health problem, diagnosis, medical problem]
  foreign: [Erkrankung, afección, 病症]
disease:
  is_a: medical condition
  types: [chronic disease]
  names: [illness, disorder, medical condition, syndrome, diagnosis, infection, pathology]
  foreign: [Krankheit, enfermedad, maladie, болезнь, 疾病]
cancer: {is_a: disease, names: [tumor, malignancy, neoplasm, type of cancer]}
symptom: {is_a: medical condition, names: [sign, complaint, side effect, clinical finding, adverse effect], foreign: [Symptom, síntoma, 症状]}
treatment: {names: [therapy, intervention, medical treatment, drug or procedure]}
medical procedure: {is_a: treatment, names: [procedure, surgery, operation, medical test, therapy], foreign: [Eingriff, cirugía]}
chemical:
  names: [chemical compound, compound, substance, molecule, chemical substance]
  foreign: [Chemikalie, sustancia química, 化学物质]
drug:
  is_a: chemical
  types: [medication vaccine, medication or vaccine, allergy name]
  names: [medication, medicine, pharmaceutical, drug name, vaccine, substance]
  foreign: [Medikament, medicamento, médicament, лекарство, 药物]
material: {is_a: chemical, types: [nonrecipe material], names: [substance, compound, raw material, precursor]}
anode material: {is_a: material, names: [anode]}
cathode material: {is_a: material, names: [cathode]}
electrolyte material: {is_a: material, names: [electrolyte]}
fuel used: {is_a: chemical, names: [fuel, gas]}
reagent: {names: [laboratory substance, solution, sample, buffer]}
anatomical structure: {names: [body part, organ, anatomy, tissue, part of the body], foreign: [Körperteil, órgano, 身体部位]}
gene or protein: {names: [gene, protein, enzyme, gene product, receptor]}
organism: {names: [species, animal, living thing, taxon, plant or animal]}
cell type: {names: [cell, kind of cell, cell line]}
cellular component: {names: [organelle, cell part, subcellular structure]}
sequence feature: {names: [DNA, genetic sequence, genomic region]}
clinical variable: {names: [lab value, clinical measurement, test result]}
apparatus: {types: [synthesis apparatus, characterization apparatus], names: [equipment, instrument, device, tool, machine]}
container: {types: [container or place, container type, package type], names: [vessel, packaging, receptacle]}
action: {types: [operation, process, maintenance activity], names: [operation, activity, step, verb, process, task]}
fault: {types: [undesirable state, undesirable process], names: [problem, defect, failure, issue, damage]}
component:
  types: [guiding object, holding object, driving object, generating object, transforming object, protecting object,
    emitting object, controlling object, matter processing object, storing object, sensing object, restricting object,
    presenting object, covering object, interfacing object, human interaction object, physical object,
    information processing object]
  names: [part, machine part, equipment, spare part, object]
descriptor: {types: [modifier, material descriptor, physical quality], names: [modifier, attribute, quality, property, adjective]}

# Food
food or drink: {names: [food, food and beverage, consumable], foreign: [Lebensmittel, alimento, 食品]}
food: {is_a: food or drink, names: [foodstuff, dish, ingredient, food item], foreign: [Essen, comida, еда, 食物]}
dish: {is_a: food, types: [served dish, food item, food type], names: [meal, menu item, food], foreign: [Gericht, plato, 菜名]}
ingredient: {is_a: food, types: [excluded ingredient], names: [food ingredient, foodstuff, topping], foreign: [Zutat, ingrediente]}
drink: {is_a: food or drink, types: [drink item, drink type, coffee type, tea variety], names: [beverage, cocktail, wine], foreign: [Getränk, bebida, 饮料]}
cuisine: {names: [style of food, kind of cooking, culinary tradition]}
flavor: {types: [taste], names: [flavour, taste]}
scent: {names: [fragrance, smell, aroma]}
color: {types: [color type], names: [colour, shade, hue], foreign: [Farbe, color, 颜色]}

# Time
date or time:
  types: [temporal, time range of query, date and time, date and time range, alternative time]
  names: [time expression, date, time, when, date and time, temporal expression]
  foreign: [Zeitangabe, fecha u hora, 时间]
date:
  is_a: date or time
  types: [charge date, last used date, start date, end date]
  names: [day, calendar date, date of event, deadline]
  foreign: [Datum, fecha, data, дата, tarih, 日期, 日付, 날짜, تاريخ]
date range: {is_a: date, types: [period], names: [period, time period, date, span of dates], foreign: [Zeitraum, periodo]}
year: {is_a: date, types: [car year], names: [release year, decade, calendar year]}
time:
  is_a: date or time
  types: [charge time, last used time, departure time, arrival time, time range, timeofday, time of day, opening hours]
  names: [time of day, hour, clock time, hours]
  foreign: [Uhrzeit, hora, heure, время, 时刻]
duration: {is_a: date or time, types: [time of operation, visit duration], names: [length of time, time span, how long, period], foreign: [Dauer, duración, 时长]}
recurring time: {is_a: date or time, types: [general frequency], names: [frequency, schedule, how often]}

# Numbers
number: {types: [cardinal, numeric, numerical], names: [cardinal number, numeral, count, figure, numeric value], foreign: [Zahl, número, число, 数字]}
count: {is_a: number, types: [pack size], names: [quantity, amount, how many, number of items]}
number of people: {is_a: count, types: [party size number, number of passengers], names: [party size, guests, head count]}
ordinal: {names: [ordinal number, rank], foreign: [Ordinalzahl, 序数]}
rating: {types: [rating value], names: [score, stars, grade, rating value], foreign: [评分, Bewertung]}
percentage: {types: [percent, fraction], names: [percent, proportion, share, rate], foreign: [Prozent, porcentaje, 百分比]}
money:
  types: [price, cost, transfer amount, charge amount, currency]
  names: [price, amount, cost, sum of money, monetary value, fee, payment amount]
  foreign: [Betrag, Preis, precio, dinero, montant, сумма, 金额, 价格]
currency name: {names: [currency], foreign: [Währung, moneda, 货币]}
measurement:
  types: [quantity, other quantity, generic measure, dimension, net content, amount]
  names: [quantity, measure, amount, value with unit, physical quantity]
  foreign: [Menge, cantidad, количество, 数量]
length: {is_a: measurement, types: [distance, thickness], names: [distance, height, width, size], foreign: [Entfernung, distancia]}
temperature: {is_a: measurement, types: [working temperature], names: [degrees, heat]}
speed: {is_a: measurement, types: [velocity], names: [velocity, rate]}
mass: {is_a: measurement, names: [weight]}
volume: {is_a: measurement, names: [capacity]}
concentration: {is_a: measurement, names: [dose, strength]}
dosage: {is_a: measurement, names: [dose, strength]}
pressure: {is_a: measurement}
frequency: {is_a: measurement}
angle: {is_a: measurement}
density: {is_a: measurement}
power: {is_a: measurement, types: [power density]}
voltage: {is_a: measurement, types: [open circuit voltage]}
resistance: {is_a: measurement}
conductivity: {is_a: measurement}
current density: {is_a: measurement, names: [current]}
data allowance: {is_a: measurement, names: [data plan, data volume]}
unit: {types: [amount unit, condition unit, apparatus unit, property unit], names: [unit of measurement, measuring unit]}

# Identifiers
identifier: {names: [id, code, number, reference, reference number, id number], foreign: [Kennung, código, 编号]}
booking number: {is_a: identifier, types: [booking confirmation number], names: [confirmation number, booking reference, reservation code]}
account number: {is_a: identifier, types: [account, account id, target account number, bank account, bank account num, iban], names: [account id, bank account]}
card number: {is_a: identifier, types: [credit card], names: [credit card number, payment card]}
social security number: {is_a: identifier, types: [ssn], names: [ssn, national id]}
claim id: {is_a: identifier, names: [claim number, case id, ticket number]}
policy id: {is_a: identifier, names: [policy number, contract number]}
item code: {is_a: identifier, types: [order number], names: [product code, article number, order number, SKU]}
postal code: {types: [current zipcode, new zipcode], names: [zip code, postcode], foreign: [Postleitzahl, 邮编]}
phone number: {types: [phone], names: [phone, telephone, mobile number, contact number], foreign: [Telefonnummer, teléfono, 电话]}
email address: {types: [email], names: [email, e-mail, mail address], foreign: [E-Mail, correo electrónico, 邮箱]}
url: {names: [web address, link, website], foreign: [网址]}
password: {names: [passcode, secret, PIN]}
citation: {types: [reference], names: [reference, bibliographic reference]}

# Work, media and the rest
skill: {names: [ability, competence, soft skill, task]}
knowledge: {types: [domain], names: [field, area of expertise, discipline, subject, technology, field of study]}
qualification: {names: [degree, education, diploma, certificate]}
genre: {types: [music genre, movie type], names: [style, category, music genre, kind of film], foreign: [Genre, género, 流派]}
kind of work: {types: [object type, music item], names: [media type, type of item, format]}
restaurant type: {types: [business type], names: [kind of business, type of venue, establishment]}
weather: {types: [weather descriptor, condition description, condition temperature], names: [weather condition, forecast], foreign: [Wetter, clima, 天气]}
appointment: {types: [event name], names: [event, meeting, calendar event, occasion], foreign: [Termin, cita, 日程]}
topic: {types: [news topic], names: [subject, theme, news topic], foreign: [Thema, tema, 话题]}
media outlet: {capitals: true, types: [media type, radio name], names: [media, news source, channel, social network]}
means of transport: {types: [transport type], names: [transport, vehicle type], foreign: [Verkehrsmittel, transporte]}
game: {capitals: true, is_a: creative work, types: [game name], names: [video game, game title]}
incident: {types: [event trigger, event cause, disaster type], names: [traffic event, disruption, accident, event], foreign: [Störung, Unfall]}
feature: {types: [specialty, benefit, health benefit], names: [product feature, attribute, benefit, selling point]}
