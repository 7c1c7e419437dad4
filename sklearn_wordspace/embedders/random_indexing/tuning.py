"""Random Indexing's tuned constants. The manual's page of formulas gives each with its place."""

#: The automatic `n_nonzero`, where there are at least twice as many components.
N_NONZERO = 8
#: How much of the sharper, once smoothed vector stays, or a keyword would dissolve into its topic.
SHARP_SHARE = 0.5
#: For the topic stage, each direction is scaled between the rounds by its variance to minus this.
TOPIC_EVENING = 0.5
#: In centring and levelling, a word weighs its total to this power.
WEIGHT_POWER = 0.6
#: How many directions are levelled, as a share of the effective rank.
LEVEL_SHARE = 2
NORM_POWER = 0.5
SURPRISE_POWER = 0.7
#: A word that occurs this often is trusted by half.
HALF_TRUST_COUNT = 2
