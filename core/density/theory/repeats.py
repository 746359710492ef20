"""Many samples from a known density: their estimates, and what the selectors make of them."""

import math
from dataclasses import dataclass

import numpy as np

from ... import checks
from ...results import Result, Tabular
from ...types import Floats, Progress
from .. import limits
from ..data.grid import linear_bins
from ..kernels import GAUSSIAN
from ..selection.bandwidths import SELECTORS, all_bandwidths
from .accuracy import kernel_moments, mise
from .mixtures import NormalMixture

_MOST_POINTS = 4_000


@dataclass(frozen=True, eq=False)
class RepeatedSamples(Result):
    """Samples of one size from a known density.

    Attributes
    ----------
    truth : NormalMixture
        That density.
    values : ndarray
        A row for each sample.
    """

    truth: NormalMixture
    values: Floats


def repeated_samples(
    truth: NormalMixture, n: int, repeats: int = 20, seed: int = 0
) -> RepeatedSamples:
    """Draw samples from a known density.

    With the same seed and repeats, a larger n extends the same samples.

    Parameters
    ----------
    truth : NormalMixture
        The density.
    n, repeats : int
        The size of each sample, and their number.
    seed : int
        Of the random numbers.

    Returns
    -------
    RepeatedSamples
    """
    n = checks.count("n", n, 2, limits.SIMULATED_SIZE)
    repeats, most = (
        checks.count("repeats", repeats, 1, limits.REPEATS),
        limits.SIMULATED_VALUES // n,
    )
    checks.require("repeats", repeats, repeats <= most, f"at most {most} when n is {n:,}")
    values = truth.draw(np.random.default_rng(checks.count("seed", seed)), n * repeats)
    return RepeatedSamples(truth, np.ascontiguousarray(values.reshape(n, repeats).T))


@dataclass(frozen=True, eq=False)
class RepeatedEstimates(Result):
    """Gaussian kernel estimates of a known density, and what they scatter about.

    Attributes
    ----------
    x, estimates : ndarray
        One grid, and a row of heights on it for each sample.
    fine_x : ndarray
        A grid that follows the truth's narrow peaks.
    truth, mean, sd : ndarray
        On that grid: f, and the exact mean and sd of f̂.
    squared_errors : ndarray
        ∫(f̂ − f)² for each sample. Their mean tends to the MISE.
    """

    x: Floats
    estimates: Floats
    fine_x: Floats
    truth: Floats
    mean: Floats
    sd: Floats
    squared_errors: Floats


def repeated_estimates(samples: RepeatedSamples, h: float) -> RepeatedEstimates:
    """The estimate from each of many samples, all by one FFT.

    Parameters
    ----------
    samples : RepeatedSamples
        From `repeated_samples`.
    h : float
        The Gaussian kernel's bandwidth.

    Returns
    -------
    RepeatedEstimates
    """
    truth, h = samples.truth, checks.positive.one("h", h)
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
    # ∫(f̂ − f)² = ∫f̂² − 2∫f̂f + ∫f², the first by Parseval's identity. No peak is too narrow for it.
    own = 2 * (np.abs(spectrum) ** 2).sum(axis=1) - np.abs(spectrum[:, 0]) ** 2
    nodes = low + step * (np.arange(size) - margin)
    cross = (
        step * bins.reshape(repeats, size) @ truth.pdf(nodes, math.sqrt(h * h - step * step / 6))
    )
    errors = own * (step / size) - 2 * cross + truth.overlap(0.0)
    return RepeatedEstimates(x, estimates, fine, truth.pdf(fine), mean, sd, errors.clip(0))


@dataclass(frozen=True, eq=False)
class SelectorTrial(Tabular, columns=["h", "mise"]):
    """How one selector fared on repeated samples.

    Attributes
    ----------
    h, mise : ndarray
        Its choice on each sample, and the exact MISE at that bandwidth.
    fallbacks : int
        The samples on which it had no solution, so that another method stood in.
    """

    h: Floats
    mise: Floats
    fallbacks: int

    @property
    def median_h(self) -> float:
        """The median of its choices."""
        return float(np.median(self.h))

    @property
    def mean_mise(self) -> float:
        """The mean of their MISEs."""
        return float(self.mise.mean())


def selector_trials(
    samples: RepeatedSamples, progress: Progress | None = None
) -> dict[str, SelectorTrial]:
    """Run every selector on each of many samples.

    Parameters
    ----------
    samples : RepeatedSamples
        From `repeated_samples`.
    progress : callable, optional
        Called with the fraction done.

    Returns
    -------
    dict of SelectorTrial
        By the selectors' names.
    """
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
        trials[method] = SelectorTrial(h, np.asarray(errors), fallbacks)
    return trials
