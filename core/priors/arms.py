"""Which of several independent posteriors is best, and what choosing each would lose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..probability.distributions import Distribution, DistributionLike, Gamma, as_distribution
from ..probability.models import MODELS, Improper, NormalModel, PoissonModel, as_prior, posterior
from ..probability.numerics import integrate
from ..types import Floats, Ints
from .limits import LARGEST_VALUE, MOST_ARMS
from .line import on_line, shared_edges
from .shrinkage import observations


@dataclass(frozen=True, eq=False)
class ArmComparison:
    """`expected_loss[i]` is how far arm i is expected to fall short of the truly best arm."""

    posteriors: tuple[Distribution, ...]
    higher_is_better: bool
    prob_best: Floats
    expected_loss: Floats

    @property
    def ranking(self) -> list[int]:
        """The arms by expected loss, the Bayes action first."""
        return np.argsort(self.expected_loss, kind="stable").tolist()

    @property
    def tied(self) -> bool:
        first, second = np.sort(self.expected_loss)[:2]
        return bool(second - first <= 1e-9 * second)


def compare_arms(
    posteriors: Sequence[DistributionLike], higher_is_better: bool = True
) -> ArmComparison:
    """P(arm i is best) = ∫ fᵢ ∏ Fⱼ and its expected loss ∫ Fᵢ (1 − ∏ Fⱼ), over the others j.

    >>> from .. import Beta
    >>> compare_arms([Beta(11, 91), Beta(17, 85)]).prob_best.round(6)
    array([0.10712, 0.89288])
    """
    arms = checked_arms(posteriors)
    parts = [(arm, *part) for arm, law in enumerate(arms) for part in law.parts]
    laws = [law for _, _, law in parts]
    mixing = np.array([[w * (arm == owner) for owner, w, _ in parts] for arm in range(len(arms))])
    side = 1 if higher_is_better else -1
    # Nothing is decided short of the best value that some arm is sure to reach.
    lines = on_line(laws, max(laws, key=lambda law: float(side * law.mean - 40 * law.sd)))
    others = 1 - np.eye(len(arms))

    def integrands(_: Ints, t: Floats) -> Floats:
        density = np.tensordot(mixing, np.exp([line.logpdf(t) for line in lines]), 1)
        both = np.tensordot(mixing, [line.tails(t)[::side] for line in lines], 1)
        worse, better = both[:, 0], np.minimum(both[:, 1], 0.5)
        logs = np.where(worse > 0.5, np.log1p(-better), np.log(np.maximum(worse, 1e-320)))
        leads = np.tensordot(others, logs, 1)
        stretch = np.exp(lines[0].log_stretch(t))
        return np.concatenate([density * np.exp(leads), -worse * np.expm1(leads) * stretch])

    best, loss = np.split(integrate(integrands, shared_edges(lines))[:, 0], 2)
    best = np.where(best < 1e-300, 0.0, best / best.sum())
    return ArmComparison(arms, higher_is_better, best, loss)


def checked_arms(posteriors: Sequence[DistributionLike]) -> tuple[Distribution, ...]:
    given = tuple(posteriors) if np.iterable(posteriors) else (posteriors,)
    _check_count("posteriors", len(given))
    arms = tuple(as_distribution("posteriors", arm) for arm in given)
    for arm in arms:
        if np.ndim(arm.mean):
            raise InputError("posteriors", f"each must be one distribution, got {arm!r}")
        if arm.support != arms[0].support:
            raise InputError("posteriors", f"must be of one family, got {arms[0]!r} and {arm!r}")
    return arms


def _check_count(field: str, arms: int) -> None:
    if not 2 <= arms <= MOST_ARMS:
        raise InputError(field, f"must hold from 2 to {MOST_ARMS} arms, got {arms:,}")


def arm_posteriors(
    model: str,
    prior: DistributionLike | Improper,
    n: ArrayLike,
    totals: ArrayLike | None = None,
    *,
    means: ArrayLike | None = None,
    sd: ArrayLike = 1.0,
) -> list[Distribution]:
    """One posterior an arm under a shared prior, from its n and its total or its mean.

    `model` is a key of MODELS. A Poisson n may be any exposure, and `sd` is the normal's, for all
    arms or for each. An error's field names the arm, as in "totals[1]".
    """
    checks.pick("model", model, MODELS)
    field, values = ("totals", totals) if means is None else ("means", means)
    if values is None:
        raise InputError("totals", "are needed, or else the means")
    sizes, given, spreads = (
        np.ravel(checks.floats(*pair)) for pair in (("n", n), (field, values), ("sd", sd))
    )
    _check_count("arms", len(sizes))
    if len(given) != len(sizes) or len(spreads) not in (1, len(sizes)):
        raise InputError(field, f"need one value for each of the {len(sizes)} arms")
    laws = []
    for arm, (size, value, spread) in enumerate(np.broadcast(sizes, given, spreads)):
        try:
            for name, number in (("n", size), (field, value), ("sd", spread)):
                if not abs(number) <= LARGEST_VALUE:
                    raise InputError(name, f"needs a number up to {LARGEST_VALUE:g}")
            total = value if means is None else value * size
            laws.append(_arm_posterior(model, as_prior(prior), size, total, spread))
        except InputError as error:
            name = field if error.field == "total" else error.field
            place = name if name == "prior" else f"{name}[{arm}]"
            raise InputError(place, f"in arm {arm + 1}, {error.cause}") from None
    return laws


def _arm_posterior(model: str, prior: Any, n: Any, total: float, sd: float) -> Distribution:
    if model == "normal":
        checks.require("sd", sd, sd >= 1 / LARGEST_VALUE, f"at least {1 / LARGEST_VALUE:g}")
        return posterior(NormalModel(n, sd), prior, total)
    if model == "poisson" and n > 0 and n % 1 and isinstance(prior, Gamma | Improper):
        checks.require("n", n, n >= 1 / LARGEST_VALUE, f"at least {1 / LARGEST_VALUE:g}")
        shape = posterior(PoissonModel(1), prior, total).shape
        return Gamma(shape, n + (prior.rate if isinstance(prior, Gamma) else 0))
    return posterior(MODELS[model](n), prior, total)


@dataclass(frozen=True, eq=False)
class ArmTotals:
    names: tuple[str, ...]
    n: Floats
    totals: Floats
    sd: Floats
    left_out: int


def arm_totals(model: str, labels: Sequence[str], values: ArrayLike) -> ArmTotals:
    """Sum observations by arm, leaving out those with no label or no value."""
    numbers = checks.floats("values", values)
    if numbers.shape != (len(labels),):
        raise InputError("values", f"need one for each of the {len(labels):,} labels")
    names = tuple(name for name in dict.fromkeys(labels) if name != "")
    _check_count("arms", len(names))
    codes = {"": -1} | {name: arm for arm, name in enumerate(names)}
    arms = np.fromiter(map(codes.__getitem__, labels), np.int8, len(labels))
    observations(model, numbers)  # reports a bad value by its place in the whole column
    samples = [observations(model, numbers[arms == arm]) for arm in range(len(names))]
    if model == "normal" and not all(sample.sd for sample in samples):
        raise InputError("values", "must vary within each arm, to give its sd")
    n, totals, sd = np.array([(sample.n, sample.total, sample.sd or 1) for sample in samples]).T
    return ArmTotals(names, n, totals, sd, len(labels) - int(n.sum()))
