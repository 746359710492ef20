"""Bayesian quadrature from the kernels as textbooks write them, in as many digits as it takes."""

import mpmath as mp

MATERN = {"matern12": [1], "matern32": [1, 1], "matern52": [3, 3, 1]}


def kernel_integrals(name, length, a, b):
    """k(s, t), its integral over s in [a, b], and the integral of that over t."""
    if name in MATERN:
        terms = [(k, mp.mpf(c) / MATERN[name][0]) for k, c in enumerate(MATERN[name])]
        rate = mp.sqrt(2 * len(terms) - 1) / length

        def moment(j, r):
            parts = (c * mp.gammainc(k + j + 1, 0, rate * abs(r)) for k, c in terms)
            return sum(parts) / rate ** (j + 1)

        def stationary(r):
            return sum(c * (rate * r) ** k for k, c in terms) * mp.exp(-rate * r)

    elif name == "squared_exponential":

        def moment(j, r):
            half = mp.mpf(j + 1) / 2
            return (2 * length**2) ** half / 2 * mp.gammainc(half, 0, r**2 / (2 * length**2))

        def stationary(r):
            return mp.exp(-(r**2) / (2 * length**2))

    else:
        return wiener_integrals(name, a, b)
    return (
        lambda s, t: stationary(abs(s - t)),
        lambda t: mp.sign(b - t) * moment(0, b - t) + mp.sign(t - a) * moment(0, t - a),
        2 * ((b - a) * moment(0, b - a) - moment(1, b - a)),
    )


def wiener_integrals(name, a, b):
    """The covariance of a Wiener path integrated i times, at s, and j times, at t."""
    times, start = int(name == "integrated_wiener"), min(a, 0)

    def cross(i, s, j, t):
        if s > t:
            return cross(j, t, i, s)
        parts = (
            mp.binomial(j, k) * (t - s) ** (j - k) * (s - start) ** (i + k + 1) / (i + k + 1)
            for k in range(j + 1)
        )
        return sum(parts) / mp.factorial(i) / mp.factorial(j)

    more = times + 1
    return (
        lambda s, t: cross(times, s, times, t),
        lambda t: cross(more, b, times, t) - cross(more, a, times, t),
        cross(more, b, more, b) - 2 * cross(more, a, more, b) + cross(more, a, more, a),
    )


@mp.workdps(260)
def exact_quadrature(name, length, nodes, values, interval, noise_sd=0, unknown_level=False):
    """The mean, the variance and the weights. An unknown level has a variance of 1e80."""
    nodes, (a, b) = [mp.mpf(float(t)) for t in nodes], map(mp.mpf, interval)
    kernel, once, twice = kernel_integrals(name, mp.mpf(length), a, b)
    level = mp.mpf(10) ** 80 * unknown_level
    slope, moment = level * (name == "integrated_wiener"), (b**2 - a**2) / 2
    gram = mp.matrix([[kernel(s, t) + level + slope * s * t for s in nodes] for t in nodes])
    cross = mp.matrix([once(t) + level * (b - a) + slope * t * moment for t in nodes])
    weights = mp.lu_solve(gram + mp.eye(len(nodes)) * mp.mpf(noise_sd) ** 2, cross)
    variance = twice + level * (b - a) ** 2 + slope * moment**2 - mp.fdot(weights, cross)
    mean = mp.fdot(weights, map(float, values))
    return float(mean), float(variance), [float(weight) for weight in weights]
