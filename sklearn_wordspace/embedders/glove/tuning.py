"""GloVe's tuned constants. The manual's page of formulas gives each with its place."""

#: The count that an unobserved cell is trained towards.
PSEUDO_COUNT = 0.35
#: Unobserved cells are drawn by their row's and their column's totals to this power.
DRAW_POWER = 0.75

#: What the word just before or just after counts, and the least threshold for thinning those.
ORDER_WEIGHT = 4
ORDER_THRESHOLD = 2.5e-4
#: Only the words' own vectors know order, so the contexts' count for less in the result.
ORDER_CONTEXT_SHARE = 0.25

ADAGRAD_RATE = 4.5
SGD_RATE = 0.05
#: The share of AdaGrad's learning rate that is left at the end.
FINAL_RATE = 0.1
#: AdaGrad's sums start at this times the square of a typical weight.
START_SQUARES = 0.1
#: The length of a random starting vector. Much shorter ones take epochs to grow; longer ones leave
#: noise in rare words.
START_LENGTH = 0.3

WINDOW_EPOCHS = 10
#: Topics are the strongest directions, and are learned first.
DOCUMENT_EPOCHS = 4
MOST_DOCUMENT_EPOCHS = 30
#: The published loss has only the observed cells to learn from, and needs more passes.
PUBLISHED_EPOCHS = 15
MOST_EPOCHS = 100
#: A small matrix gets more epochs, until they visit this many cells in all.
LEAST_VISITS = 20_000_000
#: What the penalty's step on one word costs, in visits.
VISITS_PER_WORD = 10

#: In a matrix with fewer cells, every epoch visits every cell.
VISIT_ALL_BELOW = 100_000
#: In a larger one, cells lighter than this many mean weights are visited in only some epochs.
FLOOR_FACTOR = 2.5

#: The automatic regularization, as a share of the noise level.
NOISE_SHARE = 0.5
#: The root of the number of cells for each word below which noise cannot be told from signal.
NOISE_OFFSET = 2

#: With a numeric window, the powers of its passages' agreement and of its idf in a word's length.
AGREEMENT_POWER = 0.5
IDF_POWER = 0.6

#: With the document as the window, the start comes from so many rounds of subspace iteration.
START_ROUNDS = 3
#: The length of a common word's vector at that start. One in so many passages gets half of it.
STARTED_LENGTH = 2
HALF_START_PASSAGES = 9
#: From that start, a lower rate and so many visits for each passage are enough, up to a limit.
STARTED_RATE = 2.4
VISITS_PER_PASSAGE = 400
STARTED_VISITS = 20_000_000
#: The least number of epochs if the start knew only a sample.
SAMPLED_START_EPOCHS = 2
#: And a lower count for unobserved cells, since fewer pairs are drawn.
STARTED_PSEUDO_COUNT = 0.15
#: Tokens times partners, of which each token then has from so few to the usual number.
PAIRS_PER_PASSAGE = 150
STARTED_PAIRS = 10_000_000
LEAST_PARTNERS = 2
