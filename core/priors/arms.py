"""Which of several independent posteriors is best, and what choosing each would lose."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..errors import InputError
from ..estimation.distributions import Distribution
from ..estimation.mixture import parts_of
from ..estimation.models import MODELS, Improper, Model, NormalModel, posterior
from ..types import Floats, Ints
from .limits import LARGEST_VALUE, MOST_ARMS
from .line import integrate, on_line, shared_edges


@dataclass(frozen=True, eq=False)
class Comparison:
    """`expected_loss[i]` is how far arm i is expected to fall short of the truly best arm."""

    posteriors: tuple[Distribution, ...]
    higher_is_better: bool
    prob_best: Floats
    expected_loss: Floats

    @property
    def ranking(self) -> list[int]:
        """The arms by expected loss, the Bayes action first."""
        return np.argsort(self.expected_loss, kind="stable").tolist()


def compare_arms(posteriors: Sequence[Distribution], higher_is_better: bool = True) -> Comparison:
    """P(arm i is best) = ∫ fᵢ ∏ Fⱼ and its expected loss ∫ Fᵢ (1 − ∏ Fⱼ), over the others j.

    >>> from .. import Beta
    >>> compare_arms([Beta(11, 91), Beta(17, 85)]).prob_best.round(6)
    array([0.10712, 0.89288])
    """
    arms = checked_arms(posteriors)
    parts = [(arm, *part) for arm, law in enumerate(arms) for part in parts_of(law)]
    laws = [law for _, _, law in parts]
    mixing = np.array([[w * (arm == owner) for owner, w, _ in parts] for arm in range(len(arms))])
    side = 1 if higher_is_better else -1
    # Nothing is decided short of the best value that some arm is sure to reach.
    lines = on_line(laws, max(laws, key=lambda law: side * law.mean - 40 * law.sd))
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
    return Comparison(arms, higher_is_better, best, loss)


def checked_arms(posteriors: Sequence[Distribution]) -> tuple[Distribution, ...]:
    arms = tuple(posteriors) if np.iterable(posteriors) else (posteriors,)
    _check_count("posteriors", len(arms))
    for arm in arms:
        if not isinstance(arm, Distribution) or np.ndim(arm.mean):
            raise InputError("posteriors", f"each must be one distribution, got {arm!r}")
        if arm.support != arms[0].support:
            raise InputError("posteriors", f"must be of one family, got {arms[0]!r} and {arm!r}")
    return arms


def _check_count(field: str, arms: int) -> None:
    if not 2 <= arms <= MOST_ARMS:
        raise InputError(field, f"must hold from 2 to {MOST_ARMS} arms, got {arms:,}")


def arm_posteriors(
    model: str,
    prior: Distribution | Improper,
    n: ArrayLike,
    totals: ArrayLike | None = None,
    *,
    means: ArrayLike | None = None,
    sd: ArrayLike = 1.0,
) -> list[Distribution]:
    """One posterior an arm under a shared prior, from its n and its total or its mean.

    `model` is a key of MODELS, and `sd` the normal's, for all arms or for each.
    """
    kind = checks.pick("model", model, MODELS)
    sizes = checks.vector("n", n)
    _check_count("n", len(sizes))
    field = "totals" if means is None else "means"
    given = checks.vector(field, totals if means is None else means)  # type: ignore[arg-type]
    spreads = checks.vector("sd", sd)
    if len(given) != len(sizes) or len(spreads) not in (1, len(sizes)):
        raise InputError(field, f"need one value for each of the {len(sizes)} arms")
    checks.require(field, given, np.abs(given) <= LARGEST_VALUE, f"at most {LARGEST_VALUE:g}")
    laws = []
    for arm, (size, value, spread) in enumerate(np.broadcast(sizes, given, spreads)):
        try:
            own: Model[Any] = NormalModel(size, spread) if kind is NormalModel else kind(size)
            laws.append(posterior(own, prior, value if means is None else value * size))
        except InputError as error:
            name = field if error.field == "total" else error.field
            raise InputError(name, f"in arm {arm + 1}, {error.cause}") from None
    return laws
