"""Risk curves, minimax and Stein's effect."""

from collections.abc import Callable

import numpy as np

from benchmarks.features import Feature

Values = dict[str, object]
_HODGES = "xbar if |xbar| >= n^(-1/4) else 0"


def _sized(usual: int, **fixed: object) -> Callable[[np.random.Generator, int], Values]:
    return lambda rng, scale: {"n": int(usual * scale * rng.uniform(0.7, 1.3)), **fixed}


def _table(rng: np.random.Generator, scale: int) -> Values:
    actions = " ".join(f"{action:.4f}" for action in np.sort(rng.random(20 * scale + 1)))
    return {"n": 20 * scale, "rules": "mle,table", "table": actions}


def _bounded_normal(loss: str) -> Callable[[np.random.Generator, int], Values]:
    fixed = {"model": "normal", "n": 1, "sd": 1, "loss": loss, "low": 0}
    return lambda rng, scale: {**fixed, "high": scale * rng.uniform(4, 8)}


def _means(rng: np.random.Generator, scale: int) -> Values:
    return {"dimension": 20 * scale, "norm": rng.uniform(0, 10), "open": "dimension,values"}


FEATURES = [
    *(
        Feature(f"risk, {model}, {loss} loss", "risk_curves", _sized(30, model=model, loss=loss))
        for model in ("binomial", "poisson", "normal", "exponential")
        for loss in ("squared", "absolute", "zero_one", "linex")
    ),
    Feature("risk, logit scale", "risk_curves", _sized(30, loss="logit")),
    Feature("risk, huge n", "risk_curves", _sized(10**8, loss="quantile")),
    Feature("risk, rule as a table", "risk_curves", _table),
    Feature("risk, typed rule", "risk_curves", _sized(30, model="normal", formulas=_HODGES)),
    Feature("risk, free letter", "risk_curves", _sized(30, formulas="(X + c)/(n + 2c)")),
    Feature("risk, typed loss", "risk_curves", _sized(30, model="variance", loss="formula")),
    Feature("risk, drawn samples", "risk_curves", _sized(30, open="samples", samples=500)),
    Feature("risk, working and tables", "risk_curves", _sized(30, open="working,summary,values")),
    Feature("risk, crossings", "risk_curves", _sized(30, loss="absolute", open="crossings")),
    Feature("risk, variance and bias", "risk_curves", _sized(30, open="parts")),
    Feature("risk, limit of Bayes rules", "risk_curves", _sized(30, model="normal", open="limit")),
    Feature("minimax, closed form", "minimax", _sized(100, open="working,rule,prior")),
    Feature("minimax, absolute loss", "minimax", _sized(50, loss="absolute", open="rule,prior")),
    Feature("minimax, bounded binomial", "minimax", _sized(50, high=0.3)),
    Feature("minimax, bounded Poisson", "minimax", _sized(10, model="poisson", high=4)),
    Feature("minimax, bounded normal, squared", "minimax", _bounded_normal("squared")),
    Feature("minimax, bounded normal, absolute", "minimax", _bounded_normal("absolute")),
    Feature("minimax, bounded exponential", "minimax", _sized(10, model="exponential", high=4)),
    Feature("minimax, LINEX loss", "minimax", _sized(50, loss="linex")),
    Feature("Stein's effect", "stein", _means),
]
