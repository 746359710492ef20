"""Many samples from a known density: their estimates, and what the selectors make of them."""

import math
from dataclasses import dataclass

import numpy as np

from .. import checks
from ..types import Floats, Progress
from . import limits
from .accuracy import kernel_moments, mise
from .bandwidths import SELECTORS, all_bandwidths
from .kernels import GAUSSIAN
from .lattice import linear_bins
from .mixtures import NormalMixture

_MOST_POINTS = 4_000


@dataclass(frozen=True, eq=False)
class RepeatedSamples:
    truth: NormalMixture
    values: Floats  # a row a sample


def repeated_samples(
    truth: NormalMixture, n: int, repeats: int = 20, seed: int = 0
) -> RepeatedSamples:
    """With the same seed, a larger n extends the same samples."""
    n = checks.count("n", n, 2, limits.SIMULATED_SIZE)
    repeats, most = (
        checks.count("repeats", repeats, 1, limits.REPEATS),
        limits.SIMULATED_VALUES // n,
    )
    checks.require("repeats", repeats, repeats <= most, f"at most {most} when n is {n:,}")
    values = truth.draw(np.random.default_rng(checks.count("seed", seed)), n * repeats)
    return RepeatedSamples(truth, np.ascontiguousarray(values.reshape(n, repeats).T))


@dataclass(frozen=True, eq=False)
class RepeatedEstimates:
    """Gaussian estimates on one grid, a row each, with their exact mean and sd on a finer one."""

    x: Floats
    estimates: Floats
    fine_x: Floats
    truth: Floats
    mean: Floats
    sd: Floats


def repeated_estimates(samples: RepeatedSamples, h: float) -> RepeatedEstimates:
    truth, h = samples.truth, checks.positive("h", h)
    means, sds = np.array(truth.means), np.array(truth.sds)
    low, high = float((means - 3.3 * sds).min()), float((means + 3.3 * sds).max())
    least, most = (high - low) / 2_000, 20 * (high - low)
    checks.require("h", h, least <= h <= most, f"between {least:.3g} and {most:.3g}")
    points = min(max(math.ceil(5 * (high - low) / h), 100), _MOST_POINTS)
    x = np.linspace(low, high, points)

    # Bins are some way finer than h, and reach past the grid as far as the kernel does.
    finer = math.ceil(12 * (x[1] - x[0]) / h)
    step = (x[1] - x[0]) / finer
    margin = math.ceil(5 * h / step) + 2
    repeats, n = samples.values.shape
    size = 1 << ((points - 1) * finer + 2 * margin).bit_length()
    places = np.clip((samples.values - low) / step + margin, 0, size - 2)
    places += size * np.arange(repeats)[:, None]
    bins = linear_bins(places.ravel(), np.broadcast_to(1 / (n * step), places.size), repeats * size)
    frequency = 2 * math.pi * np.fft.rfftfreq(size, step)
    # Linear binning has already blurred the data by a variance of step²/6.
    spectrum = np.fft.rfft(bins.reshape(repeats, size))
    spectrum *= np.exp(-0.5 * frequency**2 * (h * h - step * step / 6))
    estimates = np.fft.irfft(spectrum, size)[:, margin::finer][:, :points].clip(0)

    narrow = sds < (high - low) / 60
    detail = means[narrow, None] + sds[narrow, None] * np.linspace(-4, 4, 33)
    fine = np.union1d(np.linspace(low, high, 250), detail.clip(low, high))
    mean, square = kernel_moments(truth, GAUSSIAN, h, fine)
    sd = np.sqrt(np.maximum(square - mean**2, 0) / n)
    return RepeatedEstimates(x, estimates, fine, truth.pdf(fine), mean, sd)


@dataclass(frozen=True, eq=False)
class SelectorTrial:
    """One selector's choice on each sample, and the exact MISE at each of those bandwidths."""

    h: Floats
    mise: Floats
    fallbacks: int  # samples on which another method had to stand in

    @property
    def median_h(self) -> float:
        return float(np.median(self.h))

    @property
    def mean_mise(self) -> float:
        return float(self.mise.mean())


def selector_trials(
    samples: RepeatedSamples, progress: Progress | None = None
) -> dict[str, SelectorTrial]:
    choices = []
    for done, values in enumerate(samples.values):
        if progress:
            progress(done / len(samples.values))
        choices.append(all_bandwidths(values))
    trials = {}
    for method in (name for name in SELECTORS if name != "auto"):
        h = np.array([choice[method].h for choice in choices])
        fallbacks = sum(choice[method].method != method for choice in choices)
        errors = mise(samples.truth, samples.values.shape[1], h).mise
        trials[method] = SelectorTrial(h, errors, fallbacks)
    return trials
