"""Choose a bandwidth, and say which method gave it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..types import Floats, Progress
from . import limits, selectors
from .kernels import KERNELS
from .pairs import Pairs
from .sample import Sample, prepare_sample

SELECTORS = {
    "auto": "Automatic (Sheather-Jones)",
    "sj": "Sheather-Jones",
    "isj": "Improved Sheather-Jones",
    "nrd0": "Silverman's rule (nrd0)",
    "nrd": "Scott's rule (nrd)",
    "ucv": "Unbiased cross-validation",
    "bcv": "Biased cross-validation",
}
_RULES = {"nrd0": 0.9, "nrd": 1.06}
_SCORES = {"ucv": selectors.unbiased_score, "bcv": selectors.biased_score}


@dataclass(frozen=True)
class Bandwidth:
    """`method` is the one that gave `h`; `notes` say why, if it is not the one asked for."""

    h: float
    method: str
    notes: tuple[str, ...] = ()
    floored: bool = False  # raised to half the rounding step

    def noting(self, note: str) -> "Bandwidth":
        return replace(self, notes=(note, *self.notes))

    def for_kernel(self, kernel: str) -> "Bandwidth":
        """A Gaussian bandwidth, carried over to a kernel so that it smooths as much."""
        stretch = checks.pick("kernel", kernel, KERNELS).stretch
        return self if stretch == 1 else replace(self, h=self.h * stretch)


@dataclass(frozen=True, eq=False)
class SelectorScores:
    """Cross-validation scores, and for the plug-in selectors log(h / the h that it implies)."""

    h: Floats
    scores: dict[str, Floats]


class _Search:
    """The selectors of one sample, which share its spectra."""

    def __init__(self, sample: Sample) -> None:
        if sample.point_mass is not None or not sample.sd:
            raise InputError(
                "data",
                f"is a point mass at {sample.quartiles[1]:.15g}, which has no density to estimate",
            )
        checks.require("data", sample.sd, sample.sd > 1 / limits.MAGNITUDE, "spread more widely")
        self.sample, self.n = sample, sample.n
        # An IQR that is only rounding noise is no measure of spread.
        noise = max(1e-15 * abs(sample.quartiles[1]), 1 / limits.MAGNITUDE)
        self.iqr = sample.iqr if sample.iqr > min(noise, 1e-9 * sample.sd) else 0.0
        self.scale = min(sample.sd, self.iqr / 1.349) or sample.sd
        self.half_step = sample.rounding_step / 2
        self.floor = max(self.half_step, 1e-3 / limits.MAGNITUDE)
        # Placed so that one spectrum serves all of Sheather-Jones on most samples.
        self.pairs = Pairs(sample, 0.32 * self.scale * self.n ** (-1 / 9))

    def choose(self, method: str) -> Bandwidth:
        checks.pick("method", method, SELECTORS)
        if method in _RULES:
            return self.rule(method)
        if method == "auto":
            return self.automatic
        if method == "sj":
            return self.sheather_jones
        found = self.improved() if method == "isj" else self.cross_validated(method)
        if found is None:
            return self.automatic.noting(
                f"{SELECTORS[method]} has no usable solution on these data, so the automatic "
                "choice stands in."
            )
        return Bandwidth(found, method)

    def rule(self, method: str) -> Bandwidth:
        spread = min(self.sample.sd, self.iqr / 1.34) or self.sample.sd
        return Bandwidth(_RULES[method] * spread * self.n**-0.2, method)

    def floored(self, choice: Bandwidth) -> Bandwidth:
        if choice.h > self.half_step:
            return choice
        note = (
            f"The values are rounded to steps of {2 * self.half_step:.4g}, so the bandwidth is "
            "held at half a step."
        )
        return replace(choice, h=self.half_step, floored=True).noting(note)

    def solve(self, scale: float) -> float:
        gap = selectors.sheather_jones_gap(self.pairs, scale)
        return selectors.nearest_root(gap, selectors.oversmoothed(scale, self.n), self.floor)

    @cached_property
    def sheather_jones(self) -> Bandwidth:
        if self.iqr and self.n >= 2:
            return self.floored(Bandwidth(self.solve(self.scale), "sj"))
        cause = "one value holds most of the weight" if self.iqr else "the quartiles are equal"
        note = f"Sheather-Jones has no pilot scale, as {cause}; Silverman's rule stands in."
        return self.floored(self.rule("nrd0").noting(note))

    @cached_property
    def automatic(self) -> Bandwidth:
        """Sheather-Jones, guarded against point masses and far-apart clusters."""
        whole, spikes = self.within_clusters(), self.sample.ties.spikes
        if not (spikes.size and self.iqr and (rest := self.sample.without(spikes)).sd):
            return whole
        choice = _Search(rest).within_clusters()
        if choice.h < 1.5 * whole.h:
            return whole
        listed = ", ".join(f"{value:.6g}" for value in spikes[:5]) + ", …" * (spikes.size > 5)
        return choice.noting(f"The much repeated {listed} had no say in the choice of bandwidth.")

    def within_clusters(self) -> Bandwidth:
        plain = self.sheather_jones
        if plain.method != "sj" or plain.floored or self.n < 6:
            return plain
        scale, window = _local_scale(self.sample)
        if not self.floor < scale < self.scale / (3 + 30 / self.n):
            return plain
        # Take the scale of the normal law that would want the same h, until the two agree.
        for _ in range(30):
            h = self.solve(scale)
            before, scale = scale, max(h * self.n**0.2 / 1.06, window)
            if scale > 0.95 * before or h <= self.floor:
                break
        if h > 0.8 * plain.h:
            return plain
        note = "The data lie in narrow clusters, so the pilot scale is taken from within them."
        return self.floored(Bandwidth(h, "sj", (note,)))

    @cached_property
    def grid(self) -> Floats:
        anchor = self.automatic.h
        top = min(3 * selectors.oversmoothed(self.sample.sd, self.n), 30 * anchor)
        return np.geomspace(max(anchor / 20, self.floor), max(top, 3 * anchor), 48)

    def improved(self) -> float | None:
        roots = selectors.rising_roots(selectors.improved_gap(self.pairs), self.grid[::2])
        return roots[0] if roots else None

    def cross_validated(self, method: str) -> float | None:
        """The best local minimum. Ties can send the score to −∞ as h → 0, which is not one."""
        if self.n < 2:
            return None
        score = _SCORES[method]
        minima = selectors.rising_roots(lambda h: score(self.pairs, h)[1], self.grid)
        if method == "bcv":  # its score falls to 0 as h grows, whatever the data
            bound = selectors.oversmoothed(self.sample.sd, self.n)
            minima = [h for h in minima if h <= bound] or minima[:1]
        return min(minima, key=lambda h: score(self.pairs, h)[0] / h, default=None)


def _local_scale(sample: Sample) -> tuple[float, float]:
    """The sd of a normal law with the same median density, and the median width that shows it."""
    window = max((2 if sample.n < 1000 else 4) / sample.n, 1 / 2048)
    levels = np.arange(0.5, 101) / 101 * (1 - window) + np.array([[0], [window]])
    distinct, atoms = sample.ties.distinct, sample.summary
    if distinct is not None:
        low, high = np.interp(levels, distinct.cumulative[1:] - distinct.mass / 2, distinct.x)
    elif atoms.blur:
        low, high = sample.quantile(levels)
    else:
        low, high = atoms.x[atoms.holding(levels)]
    width = float(np.sort(high - low)[50])
    return 0.318 * width / window, width


def bandwidth(
    data: ArrayLike | Sample,
    method: str = "auto",
    *,
    kernel: str = "gaussian",
    weights: ArrayLike | None = None,
) -> Bandwidth:
    """The bandwidth that one of SELECTORS chooses, on the scale of the given kernel.

    >>> choice = bandwidth([1, 2, 4, 8, 9])
    >>> round(choice.h, 2), choice.method
    (1.52, 'sj')
    """
    return _Search(prepare_sample(data, weights)).choose(method).for_kernel(kernel)


def all_bandwidths(
    data: ArrayLike | Sample, *, kernel: str = "gaussian", progress: Progress | None = None
) -> dict[str, Bandwidth]:
    """The choice of each of SELECTORS."""
    search, choices = _Search(prepare_sample(data)), {}
    for done, method in enumerate(SELECTORS):
        if progress:
            progress(done / len(SELECTORS))
        choices[method] = search.choose(method).for_kernel(kernel)
    return choices


def selector_scores(data: ArrayLike | Sample, *, kernel: str = "gaussian") -> SelectorScores:
    """The curves whose minima (ucv, bcv) and rising zeros (sj, isj) are the selectors' choices."""
    search = _Search(prepare_sample(data))
    checks.require("data", search.n, search.n >= 2, "worth at least 2 observations")
    grid = search.grid.tolist()
    gaps = {
        "sj": selectors.sheather_jones_gap(search.pairs, search.scale),
        "isj": selectors.improved_gap(search.pairs),
    }
    scores = {name: np.array([gap(h) for h in grid]) for name, gap in gaps.items()}
    for name, score in _SCORES.items():
        scores[name] = np.array([score(search.pairs, h)[0] / h for h in grid])
    return SelectorScores(search.grid * checks.pick("kernel", kernel, KERNELS).stretch, scores)


def other_tools(sample: Sample, h: float, kernel: str) -> dict[str, float]:
    """This smoothing as R's `bw`, SciPy's `bw_method` and seaborn's `bw_adjust`.

    The last two have only the Gaussian kernel, and take multiples of the sample's sd.
    """
    shape, h = checks.pick("kernel", kernel, KERNELS), checks.positive("h", h)
    checks.require("data", sample.sd, sample.sd > 0, "spread out, with an sd above 0")
    # SciPy knows only relative weights, so counts get the same effective size as those.
    n = sample.size if sample.weights is None else 1 / float(sample.weights @ sample.weights)
    sd = sample.sd * math.sqrt((1 - 1 / sample.n) / max(1 - 1 / n, 1e-16))
    factor = h / shape.stretch / sd
    return {"r": h * shape.sd, "scipy": factor, "seaborn": factor * n**0.2}
