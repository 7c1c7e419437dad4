"""The topic stage's tuned constants. The manual's page of formulas gives each with its place."""

#: With fewer tokens, the statistics that the stage rests on are noise.
LEAST_TOPIC_TOKENS = 1000
#: How many directions are levelled, as a share of the effective rank.
LEVEL_SHARE = 0.85
#: A rare word's direction gets this many times the mean of the passages that have it.
LEAN = 3
#: A word in so many passages gets half of that: its own counts place it well enough.
HALF_LEAN_DOCUMENTS = 6
#: The powers of its passages' agreement and of its idf in a word's length.
TOPIC_AGREEMENT_POWER = 0.85
TOPIC_IDF_POWER = -0.3

#: A passage's aim is the mean of its neighbours, taken so many times over.
COMPANY_STEPS = 2
N_NEIGHBOURS = 14
#: How firmly a word of the usual length stays where it is, in passages' worth.
STAY = 3

#: The same towards a teacher, which knows more than the neighbours do.
TAUGHT_STAY = 0.2
#: Beside the teacher, our own vectors weigh this times the root of the tokens, of which so many
#: count, over the agreement to the power 1.5.
OWN_WEIGHT = 6e-4
ENOUGH_TOKENS = 300_000
#: The benefit of the doubt, which is added to the agreement, grows with this.
BENEFIT = 120
#: The agreement is measured on at least so many documents, and at most so many.
LEAST_TAUGHT = 10
JUDGED_DOCUMENTS = 1000
#: A teacher with less than this share of the blend is left out.
LEAST_TEACHER_SHARE = 0.35
#: So many further steps compare a document with its aim by a softmax of this times their cosines
#: with so many other aims.
CONTRAST_STEPS = 5
CONTRAST_SHARPNESS = 10
N_LANDMARKS = 300

#: Languages are found among at most so many clusters, of about so many documents or more.
MOST_CLUSTERS = 24
CLUSTER_DOCUMENTS = 30
#: Two clusters are in one language if the counts of their words have this cosine.
SAME_LANGUAGE = 0.2
