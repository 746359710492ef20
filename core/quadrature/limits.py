"""The largest quadrature problems that Riskscope accepts."""

ROUGH_NODES = 2_000_000  # Wiener and Matérn 1/2
MARKOV_NODES = 200_000  # integrated Wiener, Matérn 3/2 and 5/2
DENSE_NODES = 5_000  # squared exponential
OPTIMISED_NODES = 100  # where the best nodes have no closed form
SIMULATED_NODES = 2_000
EXAMPLE_NODES = 1_000

# Within these, no variance overflows.
MAGNITUDE = 1e50  # of nodes, values, amplitudes and noise, and the inverse of the smallest interval
LENGTH_RATIO = 1e15  # between a prior's length and the interval's, either way
POWER = 20
