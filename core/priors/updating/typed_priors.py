"""Priors from text: named distributions and their mixtures, or a density as a formula."""

import re
from collections.abc import Callable, Mapping

import numpy as np

from ...errors import InputError
from ...expressions import read_expression
from ...probability import link_scale, tails
from ...probability.distributions import Beta, Distribution, Gamma, Normal, StudentT, tabulate
from ...probability.mixture import Mixture
from ...types import Bools, Floats
from ..limits import MOST_COMPONENTS

_FAMILIES: Mapping[str, tuple[Callable[..., Distribution], tuple[str, ...]]] = {
    "beta": (Beta, ("a", "b")),
    "gamma": (Gamma, ("shape", "rate")),
    "normal": (Normal, ("mean", "sd")),
    "n": (Normal, ("mean", "sd")),
    "t": (StudentT, ("df", "location", "scale")),
    "cauchy": (lambda location, scale: StudentT(1, location, scale), ("location", "scale")),
}
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_COMPONENT = re.compile(rf"[\s+;]*(?:({_NUMBER}) *(%?)[ *×·]*)?([a-z]+) *\(([^()]*)\)\s*")
_ARGUMENT = re.compile(rf"\s*(?:([a-z]+)[ =]+)?({_NUMBER})\s*")
# A formula is searched for peaks and jumps at these positions on the link scale.
_SCAN = np.linspace(-36, 36, 36_001)
_MOST_MARKS = 60


def read_prior(text: str, field: str = "prior") -> Distribution:
    """Read a named distribution, or a mixture of one family's.

    Parameters
    ----------
    text : str
        Beta(a, b), Gamma(shape, rate), Normal(mean, sd), t(df, location, scale) or Cauchy(location,
        scale). Components are joined by + or a new line, each after its weight.
    field : str
        The argument that an error names.

    Returns
    -------
    Distribution

    Examples
    --------
    >>> read_prior("0.75 Beta(6, 34) + 0.25 Beta(1, 1)").weights
    (0.75, 0.25)
    """
    rest = text.lower().replace("−", "-").strip()
    weights: list[float | None] = []
    components: list[Distribution] = []
    while rest or not components:
        found = _COMPONENT.match(rest)
        if not found:
            cause = f"cannot read {rest[:30]!r}. Write it like 0.7 Beta(6, 34) + 0.3 Beta(1, 1)"
            raise InputError(field, cause)
        if len(components) == MOST_COMPONENTS:
            raise InputError(field, f"must have at most {MOST_COMPONENTS} components")
        weights.append(float(found[1]) / (100 if found[2] else 1) if found[1] else None)
        components.append(_component(field, found[3], found[4]))
        rest = rest[found.end() :]
    if len(components) == 1:
        return components[0]
    given = [weight for weight in weights if weight is not None]
    if 0 < len(given) < len(weights):
        raise InputError(field, "needs a weight for every component, or for none")
    try:
        return Mixture(given or [1.0] * len(weights), components)
    except InputError as error:
        raise InputError(field, f"its {error.field} {error.detail}") from None


def _component(field: str, name: str, arguments: str) -> Distribution:
    if name not in _FAMILIES:
        raise InputError(field, f"knows Beta, Gamma, Normal, t and Cauchy, but not {name!r}")
    build, names = _FAMILIES[name]
    found = [match for part in arguments.split(",") if (match := _ARGUMENT.fullmatch(part))]
    in_order = all(match[1] in (None, own) for match, own in zip(found, names, strict=False))
    if not (len(found) == len(names) == arguments.count(",") + 1 and in_order):
        raise InputError(field, f"needs the numbers of {name.capitalize()}({', '.join(names)})")
    numbers = [float(match[2]) for match in found]
    if any(number and not 1e-40 <= abs(number) <= 1e40 for number in numbers):
        raise InputError(field, "needs numbers from 1e-40 to 1e40 in size")
    try:
        return build(*numbers)
    except InputError as error:
        raise InputError(field, f"{name.capitalize()}'s {error.field} {error.cause}") from None


def formula_prior(formula: str, support: tuple[float, float]) -> Distribution:
    """Make a prior from a formula for its density, which need not have unit area.

    Parameters
    ----------
    formula : str
        In theta, as `read_expression` takes it. Its area must be finite.
    support : tuple of float
        The lower and upper ends of θ.

    Returns
    -------
    Distribution

    Examples
    --------
    >>> round(formula_prior("theta * (1 - theta)^2", (0, 1)).mean, 6)
    0.4
    """
    density = read_expression(formula, ["theta"], field="formula")
    scan = link_scale.bounded_link(support, np.array(0.0), np.array(1.0)).theta(_SCAN)
    heights = density({"theta": scan})
    # Far out, a formula such as θ²⁰⁰·exp(−θ) overflows where it is in truth zero.
    bad = (heights < 0) | (np.isnan(heights) & (np.abs(_SCAN) < 3))
    if bad.any():
        where = np.flatnonzero(bad)[np.abs(_SCAN[bad]).argmin()]
        state = "negative" if heights[where] < 0 else "undefined"
        raise InputError("formula", f"is {state} at θ = {scan[where]:.3g}, which no density is")

    def log_density(theta: Floats) -> Floats:
        return np.log(np.fmax(density({"theta": theta}), 0))

    heights = np.fmax(heights, 0)
    tops = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))
    tops = tops[np.argsort(-heights[tops])[:_MOST_MARKS]]
    signs = density.switches({"theta": scan}) > 0
    switch, cell = (found[:_MOST_MARKS] for found in np.nonzero(signs[:, 1:] != signs[:, :-1]))

    def has_switched(theta: Floats) -> Bools:
        now = density.switches({"theta": theta})[switch, np.arange(len(cell))] > 0
        return now != signs[switch, cell]

    jumps = tails.least_float(has_switched, scan[cell], scan[cell + 1]) if len(cell) else scan[:0]
    middle = len(scan) // 2
    near = np.clip(np.add.outer(np.append(tops[:6], middle), [-30, -2, 0, 2, 30]), 0, 2 * middle)
    return tabulate(log_density, support, np.append(scan[near], jumps), field="formula")
