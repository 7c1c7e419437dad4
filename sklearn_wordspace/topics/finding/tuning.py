"""The clusterer's tuned constants. The manual's page of formulas gives each with its place."""

#: Centres are learned from at most this many distinct rows, or `ROWS_PER_TOPIC` for each topic.
MOST_ROWS = 50_000
ROWS_PER_TOPIC = 50

#: The small clusters that the tree is built on; there are at least twice as many as topics.
N_LEAVES = 200
#: Choosing the number, or opening new topics, takes finer ones.
N_FINE_LEAVES = 400
LEAF_STEPS = 3

#: A row is shared among topics by exp(SHARPNESS · cosine / the rows' mean distance to a centre).
SHARPNESS = 12
SOFT_STEPS = 8
#: Topics start from this many times their number, which take `MERGE_STEPS` and are then merged.
SURPLUS = 1.5
MERGE_STEPS = 3
#: They settle on so many rows, and then take `LAST_STEPS` on all.
START_ROWS = 5000
LAST_STEPS = 4

#: A row that comes so often, and is this share of all rows, may get a topic of its own.
LEAST_COPIES = 10
COPIES_SHARE = 0.01
#: It does if its copies are this many for each other row of its topic, and if its cosine with
#: those rows' centre is below `CLOSE`. To take one of a given number of topics, it must instead be
#: among this share of the rows that fit worst.
SWAMPING = 0.25
CLOSE = 0.7
MISFITS = 0.02

MOST_TOPICS = 300
#: Smaller topics arise from rare words alone. Few rows may still have up to this many topics.
LEAST_TOPIC_ROWS = 12
#: Each number of topics that is tried is this many times the one before.
LADDER_STEP = 1.3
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
#: Of two levels that score alike, the coarser is taken: a score loses this times log(topics).
COARSE_BIAS = 0.007
#: The numbers of a level are averaged with the weights exp(score / this).
PLATEAU = 0.09
#: A number beyond a valley scores at most this much above that valley.
VALLEY = 0.01
#: Below `FEW_TOPICS`, the numbers so near that mean are tried in full, and lose this times the
#: square of their log ratio to `AIM` times it. The tree mends too few topics, but not too many.
FEW_TOPICS = 12
NEARBY = 1.5
PULL = 0.15
AIM = 0.9
#: So is a number within `SURPLUS` of it at which merging becomes this many times as costly.
LEAP = 1.5

MOST_LEVELS = 4
#: A tree has at most this many nodes for the root of the rows, and one for `LEAST_NODE_ROWS` rows.
NODES_PER_ROOT = 4
LEAST_NODE_ROWS = 4
#: A node is divided on so many of its rows, from so many leaves, in so many soft steps.
SUBTOPIC_ROWS = 2000
N_SUBTOPIC_LEAVES = 30
SUBTOPIC_STEPS = 2
#: A node is divided if halving it explains this much variance, and this many times what noise
#: does, plus `WORD_NOISE` times the variance of the mean direction.
LEAST_GAIN = 0.015
ABOVE_NOISE = 2
WORD_NOISE = 4
#: That last part fades in a node of more rows than this.
FEW_ROWS = 600
#: Noise is spread over the directions that have this share of the mean variance.
LEAST_VARIANCE = 0.01
#: Each further part must explain this share of that.
LEAST_GAIN_SHARE = 0.1

#: A class has two subjects if its halves have so many labelled rows each, and if the cosines
#: between the halves are below this share of those inside them.
LEAST_PART_ROWS = 3
APART = 0.2
#: Fewer labelled rows stay by themselves unless some other row has this cosine with one.
LEAST_LIKENESS = 0.5
#: A class is far the largest if it spreads over this share of the rows, and if its part of the
#: spreads of all classes is `LEAD` above an even part, or `LEAD_AMONG_MANY` of over four classes.
LEAST_SPREAD = 0.1
LEAD = 0.25
LEAD_AMONG_MANY = 0.6
#: The log of a class's size then counts this many times as much as in a soft step.
SIZE_WEIGHT = 2.2
#: The spreads are trusted if the others' sum to this, and not at all from twice as much on.
NARROW = 0.22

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
#: Sure ones take so many soft steps.
OPENING_STEPS = 2
#: `POSSIBLE` for a topic that is found without labels. There are far fewer of those than branches.
UNLIKELY = 0.01
#: Possible topics must raise the score by this times their share of all topics.
OPENING_COST = 0.12

#: Topics with names take so many soft steps on so many rows. After each, a topic's direction gains
#: `NAME_WEIGHT` times the one that it started with.
NAMED_STEPS = 10
NAMED_ROWS = 10_000
NAME_WEIGHT = 0.65
#: That start is the name, less this share of the mean name, plus the direction of the rows that
#: mention it.
NAME_CENTRING = 0.8
#: A row whose tf-idf cosine with a name is `FULL_MENTION` gains so much in log odds for that topic.
MENTION_ODDS = 2.3
FULL_MENTION = 0.07
#: A topic's log odds are so many times the log of its size, and so many times that of its mentions
#: times the share of the rows that mention any name.
NAMED_SIZE_WEIGHT = 0.5
MENTION_PRIOR = 1.3
#: A direction is divided by the root of 1 + this times its relative variance inside the topics.
WHITENING = 0.35
#: A name claims a topic of a plain fit that mentions it this share as often as any topic does.
CLAIM = 0.3

#: Confidence is a softmax of this times the scores. It is averaged with that of so many other fits,
#: each of so many rows, to which a random mixing of their components adds this share of noise.
CONFIDENCE_SHARPNESS = 20
N_RIVALS = 3
RIVAL_ROWS = 2500
RIVAL_NOISE = 0.5

#: Before topics are joined into themes, each leans twice towards others, by exp(this · cosine).
THEME_SHARPNESS = 5
