"""The largest inputs that the prior, group and arm calculations accept."""

MOST_ARMS = 10
MOST_GROUPS = 2_000_000
# Counts, totals, exposures and standard errors; the last two also stay above its inverse.
LARGEST_VALUE = 1e15
# The search for the best number of observations ends here.
MOST_PLANNED = 10**9
# Beyond this many trials or events in all, rounding blurs the hierarchical likelihood.
MOST_HIERARCHICAL_COUNT = 1e13
MOST_COMPONENTS = 10  # in a typed mixture
# The most sample sizes that are tried in proving the best one.
MOST_TRIED = 400
