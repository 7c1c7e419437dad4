"""The clusterer's tuned constants. The manual's page of formulas gives each with its place."""

#: Centres are learned from at most this many distinct rows, or `ROWS_PER_TOPIC` for each topic.
MOST_ROWS = 50_000
ROWS_PER_TOPIC = 50

#: The small clusters that the tree is built on; there are at least twice as many as topics.
N_LEAVES = 200
#: Choosing the number, or opening new topics, takes finer ones.
N_FINE_LEAVES = 400
LEAF_STEPS = 3
#: Smaller leaves are not kept for novelty: they are little more than single documents.
LEAST_LEAF_ROWS = 3

#: A row is shared among topics by exp(SHARPNESS · cosine / the rows' mean distance to a centre).
SHARPNESS = 12
SOFT_STEPS = 8
#: The soft steps after each change in a trial, and on all rows at the end.
TRIAL_STEPS = 3
LAST_STEPS = 4
#: How often to add a quarter more centres, merge as many again, and keep the result if better.
LEAST_TRIALS = 4
MOST_TRIALS = 40
#: Few rows have more poor optima and cost less, so their trials go on to this many rows in all.
TRIAL_WORK = 20_000
TRIAL_ROWS = 5000
#: They stop after so many that together raise the rows' mean cosine by less than this.
PATIENCE = 4
LEAST_GAIN = 3e-4

#: A row that comes so often, and is this share of all rows, may get a topic of its own.
LEAST_COPIES = 10
COPIES_SHARE = 0.01
#: It does if its copies are this many for each other row of its topic, and if its cosine with
#: those rows' centre is below `CLOSE`. To take one of a given number of topics, the cosine must
#: also be below this share of theirs.
SWAMPING = 0.25
CLOSE = 0.7
MISFIT = 0.4

MOST_TOPICS = 300
#: Smaller topics arise from rare words alone. Few rows may still have up to this many topics.
LEAST_TOPIC_ROWS = 12
#: Each number of topics that is tried is this many times the one before.
LADDER_STEP = 1.15
#: Cuts are refined on the first so many rows, and judged on the first `PROBE_ROWS` of them.
CUT_ROWS = 4000
PROBE_ROWS = 2000
#: A probe has this many neighbours for the root of the number of probes, and no more than twice
#: the mean topic's probes: modularity is otherwise blind to small topics.
NEIGHBOURS = 4
MODULARITY_WEIGHT = 1.2
ENTROPY_WEIGHT = 0.04
#: Topics of few rows look clear by chance, by about this times the root of topics / rows.
CHANCE_WEIGHT = 0.6
#: A cut counts as a peak if some finer one scores this much less.
LEAST_FALL = 0.02

#: After each soft step, known topics take so many steps towards telling their labelled rows apart.
LABEL_STEPS = 3
LABEL_RATE = 0.5
#: Those steps are softer, by this factor on the sharpness, so that rows near a border count.
LABEL_SOFTNESS = 0.25
#: A branch may be a new topic if its rows are labelled this many times less often than all rows.
SCARCITY = 3
#: It may be one if chance would give so few labels less often than this, and is one below `SURE`.
POSSIBLE = 0.4
SURE = 1e-6
#: Possible topics must raise the score by this times their share of all topics.
OPENING_COST = 0.12

#: Before topics are joined into themes, each leans twice towards others, by exp(this · cosine).
THEME_SHARPNESS = 5
