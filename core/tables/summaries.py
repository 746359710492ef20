"""Rows that summarise samples: their spread in any usual form, and rows that share a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.special

from .. import checks
from ..errors import InputError
from ..results import Result
from ..types import Floats, Ints

SPREADS = ("sd", "se", "variance", "sampling variance", "margin")
_OFF_CENTRE = 0.2  # of the half-width; rounding explains less than this in a typical row


def add_failures(successes: Floats, failures: Floats) -> Floats:
    """The trials are the successes and the failures together.

    Parameters
    ----------
    successes, failures : ndarray
        The counts in each row.

    Returns
    -------
    ndarray
    """
    return successes + failures


def half_widths(estimates: Floats, lower: Floats, upper: Floats) -> Floats:
    """Half the width of each interval, which must be centred on its estimate.

    Parameters
    ----------
    estimates, lower, upper : ndarray
        Each row's estimate, and the ends of its interval.

    Returns
    -------
    ndarray
    """
    checks.require("upper", upper, upper > lower, "above the lower end")
    inside = (lower <= estimates) & (estimates <= upper)
    checks.require("lower", estimates, inside, "the ends of an interval around the estimate")
    halves = (upper - lower) / 2
    if np.median(np.abs(lower + halves - estimates) / halves) > _OFF_CENTRE:
        cause = "the intervals are not centred on the estimates. For ratios, give their logarithms"
        raise InputError("lower", cause)
    return halves


def spread_as_se(spread: Floats, form: str, n: Floats | None = None, level: float = 0.95) -> Floats:
    """The standard error of each mean, from its spread in another form.

    Parameters
    ----------
    spread : ndarray
        One for each sample.
    form : str
        "sd" or "variance" of one observation, "se" or "sampling variance" of the mean, or the
        "margin" of error, which is half the width of a confidence interval.
    n : ndarray, optional
        The sample sizes. With them a margin is divided by Student's t, and without them by z.
    level : float
        The confidence level of a margin.

    Returns
    -------
    ndarray

    References
    ----------
    Higgins and others, Cochrane Handbook for Systematic Reviews of Interventions, chapter 6.
    """
    checks.pick("form", form, dict.fromkeys(SPREADS))
    if form == "margin":
        tail = (1 + checks.fraction("level", level)) / 2
        if n is None:
            return spread / float(scipy.special.ndtri(tail))
        checks.require("n", n, n > 1, "at least 2 for an interval")
        return np.asarray(spread / scipy.special.stdtrit(n - 1, tail))
    root = np.sqrt(spread) if form.endswith("variance") else spread
    if form in ("se", "sampling variance"):
        return root
    if n is None:
        raise InputError("n", f"is needed to turn a sample's {form} into a standard error")
    return root / np.sqrt(checks.positive.array("n", n))


def spread_as_sd(spread: Floats, form: str, n: Floats, level: float = 0.95) -> Floats:
    """The sd of one observation in each sample, from its spread in another form.

    Parameters
    ----------
    spread, form, n, level
        As for `spread_as_se`.

    Returns
    -------
    ndarray
    """
    return spread_as_se(spread, form, n, level) * np.sqrt(n)


@dataclass(frozen=True, eq=False)
class Merged(Result):
    """Rows merged by their labels, as `merge_rows` returns them.

    Attributes
    ----------
    names : list of str
        One for each group, in order of appearance.
    groups : ndarray of int
        Each row's group.
    """

    names: list[str]
    groups: Ints

    def sizes(self) -> Ints:
        """How many rows each group has."""
        return np.bincount(self.groups, minlength=len(self.names))

    def sums(self, values: Floats) -> Floats:
        """Each group's total."""
        return np.bincount(self.groups, values, len(self.names)).astype(float)

    def means(self, values: Floats, weights: Floats | None = None) -> Floats:
        """Each group's weighted mean of the values that are not missing."""
        known = ~np.isnan(values)
        weights = np.where(known, 1.0 if weights is None else weights, 0.0)
        with np.errstate(invalid="ignore"):
            return self.sums(np.where(known, values, 0) * weights) / self.sums(weights)

    def sds(self, means: Floats, sds: Floats, n: Floats) -> Floats:
        """The sd of each group's samples taken together, from the squares within and between."""
        between = n * (means - self.means(means, n)[self.groups]) ** 2
        freedom = self.sums(n) - 1
        squares = self.sums((n - 1) * sds**2 + between)
        return np.where(
            freedom > 0, np.sqrt(squares / np.maximum(freedom, 1e-300)), self.means(sds)
        )

    def estimates(self, estimates: Floats, standard_errors: Floats) -> tuple[Floats, Floats]:
        """Each group's inverse-variance weighted estimate, and its standard error."""
        precisions = checks.positive.array("standard_errors", standard_errors) ** -2.0
        return self.means(estimates, precisions), self.sums(precisions) ** -0.5


def merge_rows(labels: Sequence[str]) -> Merged:
    """Make one group of the rows that share a label. A row without one stays by itself.

    Parameters
    ----------
    labels : sequence of str
        One for each row.

    Returns
    -------
    Merged

    Examples
    --------
    >>> merge_rows(["A", "B", "A"]).sums(np.array([20.0, 31.0, 30.0])).tolist()
    [50.0, 31.0]
    """
    numbers: dict[str | int, int] = {}
    groups = [numbers.setdefault(label or row, len(numbers)) for row, label in enumerate(labels)]
    names = [key if isinstance(key, str) else f"Row {key + 1}" for key in numbers]
    return Merged(names, np.array(groups, np.int64))


@dataclass(frozen=True, eq=False)
class Stacked(Result):
    """One row an observation, as `stack_columns` returns them.

    Attributes
    ----------
    labels : list of str
        Each observation's group.
    values : ndarray
        The observations.
    """

    labels: list[str]
    values: Floats


def stack_columns(names: Sequence[str], *columns: Floats) -> Stacked:
    """Put one column a group into one row an observation, without the missing values.

    Parameters
    ----------
    names : sequence of str
        One for each column.
    *columns : ndarray
        Each group's observations. They may differ in length.

    Returns
    -------
    Stacked

    Examples
    --------
    >>> stack_columns(["A", "B"], np.array([5.0, 4.0]), np.array([6.0, np.nan])).labels
    ['A', 'A', 'B']
    """
    samples = [column[~np.isnan(column)] for column in columns]
    labels: list[str] = []
    for name, sample in zip(names, samples, strict=True):
        if not sample.size:
            raise InputError("columns", f"{name!r} has no values")
        labels += [name] * len(sample)
    return Stacked(labels, np.concatenate(samples))
