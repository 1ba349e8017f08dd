# Each task's template and label words are those of Gao et al. 2021, which Jian et al. 2022 use.
# The further templates, for second views and ensembles, were written for this project.
generic:
  single:
    template: "{text} This is {mask}."
    further_templates:
      - "{text} Category: {mask}."
      - "{text} Label: {mask}."
      - "{text} In a word: {mask}."
      - "{text} It is {mask}."
      - "{text} I would call this {mask}."
      - "{text} That counts as {mask}."
      - "{text} File under {mask}."
      - "{text} Tagged as {mask}."
      - "{text} The keyword is {mask}."
      - "{text} Summary: {mask}."
      - "{mask}: {text}"
      - "Category: {mask}. {text}"
      - "Label: {mask}. {text}"
      - "Here is something {mask}: {text}"
      - "Filed under {mask}: {text}"
      - "{text} ({mask})"
      - "{text} This one is about {mask}."
      - "{text} The best word for it is {mask}."
      - "Text: {text} Class: {mask}."
      - "{text} Which kind is it? {mask}."
  pair:
    template: "{text_a} {text_b} These are {mask}."
    further_templates:
      - "{text_a} {text_b} Relation: {mask}."
      - "{text_a} {text_b} Label: {mask}."
      - "{text_a} {text_b} In a word: {mask}."
      - "{text_a} {text_b} Together they are {mask}."
      - "{text_a} {text_b} The pair is {mask}."
      - "{text_a} {text_b} Verdict: {mask}."
      - "{text_a} {text_b} Answer: {mask}."
      - "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
      - "{text_a} {mask}. {text_b}"
      - "{text_a} ({mask}) {text_b}"
      - "{mask}: {text_a} {text_b}"
      - "Relation: {mask}. {text_a} {text_b}"
      - "First: {text_a} Second: {text_b} Class: {mask}."
      - "One: {text_a} Two: {text_b} They are {mask}."
      - "{text_b} {text_a} Relation: {mask}."
      - "{text_a} Next: {text_b} This is {mask}."
      - "{text_a} Compare: {text_b} Result: {mask}."
      - "A: {text_a} B: {text_b} Link: {mask}."
      - "{text_a} {text_b} How do they relate? {mask}."
      - "{text_a} {text_b} I would call that {mask}."

tasks:
  sst2:
    template: "{text} It was {mask}."
    label_words: {negative: terrible, positive: great}
    max_length: 128
    further_templates: &film
      - "{text} The film is {mask}."
      - "{text} A truly {mask} picture."
      - "{text} I found it {mask}."
      - "{text} On the whole, {mask}."
      - "{text} Simply {mask}."
      - "{text} What a {mask} evening."
      - "{text} My verdict: {mask}."
      - "{text} The result is {mask}."
      - "{text} Critics called it {mask}."
      - "{text} In one word: {mask}."
      - "{text} That makes for {mask} viewing."
      - "{text} The director did a {mask} job."
      - "{text} Frankly, this is {mask}."
      - "{text} I had a {mask} time."
      - "{text} As cinema, it is {mask}."
      - "A {mask} film: {text}"
      - "The movie was {mask}. {text}"
      - "Rating: {mask}. {text}"
      - "Review: {text} Opinion: {mask}."
      - "{text} How was it? {mask}."
  sst5:
    template: "{text} It was {mask}."
    label_words: {very negative: terrible, negative: bad, neutral: okay, positive: good, very positive: great}
    max_length: 256
    further_templates: *film
  mr:
    template: "{text} It was {mask}."
    label_words: {negative: terrible, positive: great}
    max_length: 128
    further_templates: *film
  cr:
    template: "{text} It was {mask}."
    label_words: {negative: terrible, positive: great}
    max_length: 128
    further_templates:
      - "{text} The product is {mask}."
      - "{text} A truly {mask} purchase."
      - "{text} I find it {mask}."
      - "{text} On the whole, {mask}."
      - "{text} Simply {mask}."
      - "{text} What a {mask} device."
      - "{text} My verdict: {mask}."
      - "{text} The quality is {mask}."
      - "{text} Buyers call it {mask}."
      - "{text} In one word: {mask}."
      - "{text} That is {mask} value."
      - "{text} The makers did a {mask} job."
      - "{text} Frankly, this is {mask}."
      - "{text} My experience has been {mask}."
      - "{text} For the price, it is {mask}."
      - "A {mask} buy: {text}"
      - "This item is {mask}. {text}"
      - "Rating: {mask}. {text}"
      - "Review: {text} Opinion: {mask}."
      - "{text} How is it? {mask}."
  mpqa:
    template: "{text} It was {mask}."
    label_words: {negative: terrible, positive: great}
    max_length: 128
    further_templates:
      - "{text} That sounds {mask}."
      - "{text} This is {mask} news."
      - "{text} I find that {mask}."
      - "{text} On the whole, {mask}."
      - "{text} Simply {mask}."
      - "{text} What a {mask} thing."
      - "{text} My verdict: {mask}."
      - "{text} The feeling is {mask}."
      - "{text} People call that {mask}."
      - "{text} In one word: {mask}."
      - "{text} That is a {mask} sign."
      - "{text} It seems {mask} to me."
      - "{text} Frankly, this is {mask}."
      - "{text} The outlook is {mask}."
      - "{text} Such things are {mask}."
      - "Something {mask}: {text}"
      - "It looks {mask}: {text}"
      - "Tone: {mask}. {text}"
      - "Phrase: {text} Attitude: {mask}."
      - "{text} How is that? {mask}."
  subj:
    template: "{text} This is {mask}."
    label_words: {subjective: subjective, objective: objective}
    max_length: 256
    further_templates:
      - "{text} That statement is {mask}."
      - "{text} A purely {mask} remark."
      - "{text} The tone is {mask}."
      - "{text} The writer is being {mask}."
      - "{text} It reads as {mask}."
      - "{text} This view is {mask}."
      - "{text} I would call it {mask}."
      - "{text} The sentence is {mask}."
      - "{text} Quite {mask}."
      - "{text} In one word: {mask}."
      - "{text} The wording is {mask}."
      - "{text} That account is {mask}."
      - "{text} It sounds {mask} to me."
      - "{text} The description is entirely {mask}."
      - "{text} As writing, it is {mask}."
      - "One {mask} sentence: {text}"
      - "The following is {mask}. {text}"
      - "Style: {mask}. {text}"
      - "Passage: {text} Stance: {mask}."
      - "{text} Fact or opinion? It is {mask}."
  cola:
    template: "{text} This is {mask}."
    label_words: {unacceptable: incorrect, acceptable: correct}
    max_length: 128
    metric: matthews
    further_templates:
      - "{text} The grammar is {mask}."
      - "{text} That sentence is {mask}."
      - "{text} It is grammatically {mask}."
      - "{text} The wording is {mask}."
      - "{text} A teacher would mark it {mask}."
      - "{text} As English, it is {mask}."
      - "{text} The syntax is {mask}."
      - "{text} That sounds {mask}."
      - "{text} The usage is {mask}."
      - "{text} In one word: {mask}."
      - "{text} The word order is {mask}."
      - "{text} Linguists judge it {mask}."
      - "{text} This phrasing is {mask}."
      - "{text} To my ear it is {mask}."
      - "{text} The construction is {mask}."
      - "Grammatically {mask}: {text}"
      - "The following is {mask}. {text}"
      - "Grammar: {mask}. {text}"
      - "Sentence: {text} Judgement: {mask}."
      - "{text} Is that good English? It is {mask}."
  trec:
    template: "{mask}: {text}"
    label_words:
      description: Description
      entity: Entity
      abbreviation: Expression
      human: Human
      location: Location
      number: Number
    max_length: 128
    further_templates:
      - "{text} Answer type: {mask}."
      - "{text} Category: {mask}."
      - "{text} Looking for: {mask}."
      - "{text} Topic: {mask}."
      - "{text} Expected answer: {mask}."
      - "{text} ({mask})"
      - "{text} Filed under {mask}."
      - "{text} Wanted: {mask}."
      - "{text} The reply is some {mask}."
      - "{text} It asks for this: {mask}."
      - "Category: {mask}. {text}"
      - "Topic: {mask}. {text}"
      - "A {mask} question: {text}"
      - "Quiz round {mask}: {text}"
      - "Question about {mask}: {text}"
      - "Answer type: {mask}. {text}"
      - "Question: {text} Kind: {mask}."
      - "Q: {text} A: {mask}."
      - "{mask} - {text}"
      - "Find the {mask}: {text}"
  mnli:
    template: "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
    label_words: {entailment: "Yes", neutral: Maybe, contradiction: "No"}
    max_length: 256
    further_templates: &nli
      - "{text_a} {mask}, {text_b:lowerfirst}"
      - "{text_a} {mask}. {text_b}"
      - "{text_a} So {text_b:lowerfirst} {mask}."
      - "{text_a} Does it follow that {text_b:lowerfirst} {mask}."
      - "{text_a} Is it true that {text_b:lowerfirst} {mask}."
      - "{text_a} Claim: {text_b} Answer: {mask}."
      - "{text_a:nopunct}? {mask}! {text_b}"
      - "{text_a:nopunct}? {mask}, I think {text_b:lowerfirst}"
      - "{text_a:nopunct}? {mask}, in fact {text_b:lowerfirst}"
      - "{text_a:nopunct}? {mask}, it seems {text_b:lowerfirst}"
      - "{text_a:nopunct}? {mask}, because {text_b:lowerfirst}"
      - "{text_a} Can we say that {text_b:lowerfirst} {mask}."
      - "{text_a} Must it be that {text_b:lowerfirst} {mask}."
      - "{text_a} Well, {mask}, {text_b:lowerfirst}"
      - "Given: {text_a} Then: {text_b} {mask}."
      - "Fact: {text_a} Guess: {text_b} Right? {mask}."
      - "If {text_a:nopunct}, then {text_b:lowerfirst} {mask}."
      - "{text_b} Is that so? {mask}. {text_a}"
      - "{text_a} {mask}, that means {text_b:lowerfirst}"
      - "{text_a} Would you agree that {text_b:lowerfirst} {mask}."
  snli:
    template: "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
    label_words: {entailment: "Yes", neutral: Maybe, contradiction: "No"}
    max_length: 256
    further_templates: *nli
  qnli:
    template: "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
    label_words: {entailment: "Yes", not_entailment: "No"}
    max_length: 256
    further_templates:
      - "{text_a} {mask}, {text_b:lowerfirst}"
      - "{text_a} {mask}. {text_b}"
      - "{text_a} {text_b} Is that the answer? {mask}."
      - "{text_a} Reply: {text_b} Helpful? {mask}."
      - "Q: {text_a} A: {text_b} Right? {mask}."
      - "{text_a} {text_b} Does that settle it? {mask}."
      - "{text_a:nopunct}? {mask}! {text_b}"
      - "{text_a:nopunct}? {mask}, I read that {text_b:lowerfirst}"
      - "{text_a:nopunct}? {mask}, in fact {text_b:lowerfirst}"
      - "{text_a:nopunct}? {mask}, it says {text_b:lowerfirst}"
      - "{text_a:nopunct}? {mask}, because {text_b:lowerfirst}"
      - "{text_a} Do we know? {mask}, {text_b:lowerfirst}"
      - "{text_a} Can you tell? {mask}. {text_b}"
      - "{text_a} Well, {mask}, {text_b:lowerfirst}"
      - "Question: {text_a} Passage: {text_b} Answered? {mask}."
      - "{text_b} Does that answer this? {text_a} {mask}."
      - "{text_b} {text_a} Is it stated? {mask}."
      - "{text_a} Source: {text_b} Relevant? {mask}."
      - "{text_a} {mask}, here it is: {text_b}"
      - "{text_a} {text_b} Question answered? {mask}."
  rte:
    template: "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
    label_words: {entailment: "Yes", not_entailment: "No"}
    max_length: 256
    further_templates: *nli
  mrpc:
    template: "{text_a} {mask}, {text_b:lowerfirst}"
    label_words: {equivalent: "Yes", not_equivalent: "No"}
    max_length: 256
    metric: f1
    positive_label: equivalent
    further_templates:
      - "{text_a} {mask}. {text_b}"
      - "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
      - "{text_a} {mask}! {text_b}"
      - "{text_a} {mask}, that is, {text_b:lowerfirst}"
      - "{text_a} {mask}, in other words {text_b:lowerfirst}"
      - "{text_a} {mask}, put differently, {text_b:lowerfirst}"
      - "{text_a} {mask}, indeed {text_b:lowerfirst}"
      - "{text_a} {text_b} The same? {mask}."
      - "{text_a} {text_b} Do they agree? {mask}."
      - "{text_a} {text_b} Same meaning? {mask}."
      - "{text_a} Or rather: {text_b} Is that alike? {mask}."
      - "First: {text_a} Second: {text_b} Equal? {mask}."
      - "{text_a} Restated: {text_b} Faithful? {mask}."
      - "{text_b} {mask}, {text_a}"
      - "{text_a} Does this say the same? {mask}. {text_b}"
      - "{text_a} Again? {mask}, {text_b:lowerfirst}"
      - "{text_a} Well, {mask}, {text_b:lowerfirst}"
      - "A: {text_a} B: {text_b} Paraphrase? {mask}."
      - "{text_a} {text_b} One and the same story? {mask}."
      - "{text_a} {mask}, I mean {text_b:lowerfirst}"
  qqp:
    template: "{text_a} {mask}, {text_b:lowerfirst}"
    label_words: {duplicate: "Yes", not_duplicate: "No"}
    max_length: 128
    metric: f1
    positive_label: duplicate
    further_templates:
      - "{text_a} {mask}. {text_b}"
      - "{text_a:nopunct}? {mask}, {text_b:lowerfirst}"
      - "{text_a} {mask}! {text_b}"
      - "{text_a} {mask}, that is, {text_b:lowerfirst}"
      - "{text_a} {mask}, in other words {text_b:lowerfirst}"
      - "{text_a} {mask}, put differently, {text_b:lowerfirst}"
      - "{text_a} {mask}, I wonder {text_b:lowerfirst}"
      - "{text_a} {text_b} The same? {mask}."
      - "{text_a} {text_b} Asked twice? {mask}."
      - "{text_a} {text_b} Same question? {mask}."
      - "{text_a} Or rather: {text_b} Is that alike? {mask}."
      - "First: {text_a} Second: {text_b} Equal? {mask}."
      - "{text_a} Reworded: {text_b} Faithful? {mask}."
      - "{text_b} {mask}, {text_a}"
      - "{text_a} Does this ask the same? {mask}. {text_b}"
      - "{text_a} Again? {mask}, {text_b:lowerfirst}"
      - "{text_a} Well, {mask}, {text_b:lowerfirst}"
      - "Q1: {text_a} Q2: {text_b} Duplicates? {mask}."
      - "{text_a} {text_b} Would one answer do? {mask}."
      - "{text_a} {mask}, I mean {text_b:lowerfirst}"
