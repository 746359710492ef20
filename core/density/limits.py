"""The largest inputs of the density tools, and what the drawn curve promises."""

VALUES = 30_000_000
MAGNITUDE = 1e300  # of values and bandwidths; sums of VALUES of them stay finite
GROUPS = 200
HISTOGRAM_BINS = 5_000
SIMULATED_SIZE = 100_000
REPEATS = 100
SIMULATED_VALUES = 2_000_000  # over all the repeats
LOG_BANDWIDTH = 5.0

CURVE_POINTS = 20_000
CURVE_ERROR = 1e-3  # as a share of the peak
CURVE_AREA = 0.01
CURVE_NODES = 5_000_000  # nodes examined for one curve
CURVE_MERGED_VALUES = 1_500_000  # merged values behind one curve
DRAFTED = 200_000  # larger samples get a draft of the curve while h is dragged
DRAFT_ERROR = 0.05
