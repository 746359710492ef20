"""Made-up awkward samples, and the kernel sum by brute force, for the density tests."""

import numpy as np

from core.examples import read_example

FORMULAS = {
    "gaussian": lambda u: np.exp(-(u**2) / 2) / np.sqrt(2 * np.pi),
    "epanechnikov": lambda u: 0.75 * (1 - u**2),
    "uniform": lambda u: 0.5 + 0 * u,
    "triangular": lambda u: 1 - abs(u),
    "biweight": lambda u: 15 / 16 * (1 - u**2) ** 2,
    "triweight": lambda u: 35 / 32 * (1 - u**2) ** 3,
    "cosine": lambda u: np.pi / 4 * np.cos(np.pi * u / 2),
}
SHAPES = {
    "normal": lambda r, n: r.normal(size=n),
    "uniform": lambda r, n: r.random(n),
    "exponential": lambda r, n: r.exponential(size=n),
    "lognormal": lambda r, n: r.lognormal(0, 2, n),
    "cauchy": lambda r, n: r.standard_cauchy(n),
    "pareto": lambda r, n: r.pareto(0.5, n),
    "outlier": lambda r, n: np.append(r.normal(size=n - 1), 1e6),
    "sentinel": lambda r, n: np.append(r.normal(size=n - 1), -1e30),
    "clusters": lambda r, n: r.normal(size=n) + 1e6 * (np.arange(n) % 3),
    "needle": lambda r, n: r.normal(size=n) * np.where(np.arange(n) % 4, 1, 1e-4),
    "timestamps": lambda r, n: 1.7e9 + r.normal(size=n),
    "dice": lambda r, n: r.integers(1, 7, n).astype(float),
    "rounded": lambda r, n: r.normal(10, 1, n).round(2),
    "zeros": lambda r, n: r.exponential(size=n) * (np.arange(n) % 3 > 0),
    "regular": lambda r, n: np.arange(float(n)),
    "minute": lambda r, n: 1e-200 * r.normal(size=n),
    "vast": lambda r, n: 1e200 * r.exponential(size=n),
}


def example(name):
    reading = read_example(name)
    return reading.numbers(reading.names[0])


def brute_force(
    points, data, h, kernel="gaussian", weights=None, bounds=None, log=False, slopes=(0, 0)
):
    """Every term of the sum, mirror images included. `h` may be one for each observation.

    With `slopes` at the bounds the first images are weighted, and the sum is not rescaled.
    """
    data, points = np.asarray(data, float), np.asarray(points, float)
    low, high = bounds or (None, None)
    if log:
        logs = np.log(low) if low and low > 0 else None, None if high is None else np.log(high)
        return (
            brute_force(np.log(points), np.log(data), h, kernel, weights, logs, False, slopes)
            / points
        )
    weights = np.ones(data.size) if weights is None else np.asarray(weights)
    support = 12 if kernel == "gaussian" else 1
    images = [data] + [end + (end - data) for end in (low, high) if end is not None]
    if len(images) == 3:
        turns = int(support * np.max(h) / (high - low) / 2) + 1
        shifts = 2 * (high - low) * np.arange(-turns, turns + 1)
        images = [image + shift for image in images[:2] for shift in shifts]
    factors = [np.ones(data.size)] * len(images)
    for end, slope in zip((low, high), slopes, strict=True):
        if slope:
            extra = np.minimum(np.exp(np.minimum(-2 * slope * abs(data - end), 9)), 4) - 1
            images.append(end + (end - data))
            factors.append(extra)
    centres = np.concatenate(images)
    order = np.argsort(centres)
    h, shares = (np.resize(a, centres.size)[order] for a in (h, weights / weights.sum()))
    shares = shares * np.concatenate(factors)[order]
    centres, reach, sums = centres[order], 1.01 * support * np.max(h), []
    for point in points:
        near = slice(*centres.searchsorted([point - reach, np.nextafter(point + reach, np.inf)]))
        u = (point - centres[near]) / h[near]
        sums.append((FORMULAS[kernel](u) * (abs(u) < support) / h[near]) @ shares[near])
    outside = (points < (-np.inf if low is None else low)) | (
        points > (np.inf if high is None else high)
    )
    return np.where(outside, 0, sums)


def curve_errors(estimate, data, rng, weights=None, bounds=None, log=False, probes=120):
    """The worst errors of the drawn curve and of `at`, as shares of the peak."""
    x, h = estimate.x, estimate.local_h(data)
    if (
        bounds
        and None not in bounds
        and np.max(h) > 300 * np.ptp(np.log(bounds) if log else bounds)
    ):
        return np.ptp(estimate.density * (x if log else 1)) / estimate.density.max(), 0
    segment, picked = rng.integers(0, x.size - 1, probes), rng.integers(0, len(data), probes)
    # Near the kernels' centres and ends, where they bend or jump.
    offsets = h[picked] * (
        rng.integers(-1, 2, probes) + rng.normal(size=probes) * 10.0 ** -(picked % 6)
    )
    points = np.concatenate(
        [
            x[segment] + rng.random(probes) * np.diff(x)[segment],
            x[segment[:20]],
            data[picked] * np.exp(offsets) if log else data[picked] + offsets,
            x[[0, -1, np.argmax(estimate.density)]],
        ]
    )
    if estimate.kernel == "uniform":  # a jump is drawn across a few floats
        after = x.searchsorted(points).clip(1, x.size - 1)
        blur = 2e-14 * (points * (1 + abs(np.log(points))) if log else abs(points) + np.max(h))
        points = points[(x[after] - x[after - 1] > blur) | (points == x[after])]
    slopes = [slope.used for slope in estimate.smoother.domain.slopes]
    exact = brute_force(points, data, h, estimate.kernel, weights, bounds, log, slopes)
    exact /= estimate.smoother.area
    drawn = np.interp(points, x, estimate.density / exact.max(), 0, 0)
    return abs(drawn - exact / exact.max()).max(), abs(
        estimate.at(points) - exact
    ).max() / exact.max()
