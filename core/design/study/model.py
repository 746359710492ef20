"""From a model's name or its list of terms to the columns that are fitted."""

import itertools
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...types import Bools
from .. import limits
from .factors import CategoricalFactor, DesignFactor, NumericFactor
from .mixture import Mixture
from .notation import read_terms
from .terms import Term, Terms, of_order, raised_category

DESIGN_MODELS = {
    "main": "Main effects",
    "interactions": "Main effects and interactions",
    "quadratic": "Full quadratic (response surface)",
    "factorial": "Full factorial: every interaction",
}


def build_model(
    factors: Sequence[DesignFactor],
    model: str | Sequence[str],
    mixture: Mixture | None,
    declared: bool,
) -> Terms:
    """The model in codes if it has an intercept, and otherwise in units whose origin is real.

    A mixture's components enter as proportions, unless the mixture was not `declared` and its terms
    were listed: such a list means what it does in real units.
    """
    terms = model_terms(factors, model, mixture.indices if mixture else ())
    if not all(map(any, terms)):
        return Terms(factors, terms)
    if mixture:
        divisor = mixture.total if declared or is_built_in(model) else 1.0
        divisors = [divisor if index in mixture.indices else 0.0 for index in range(len(factors))]
        return Terms(factors, terms, divisors)
    ends = [(f.low, f.high) if isinstance(f, NumericFactor) else (-1, 1) for f in factors]
    if np.abs(np.array(terms) @ np.log10(np.abs(ends).max(axis=1))).max() > 60:
        raise InputError("model", "its terms pass 1e±60 in real units; use other units")
    # On −1 to 1, the codes are the real units.
    return Terms(factors, with_every_level(factors, terms), [float(end != (-1, 1)) for end in ends])


def without(model: Terms, dropped: Sequence[str]) -> tuple[Terms, Bools]:
    """The model less the named terms, and which of its columns are left."""
    names = model.term_names
    for name in dropped:
        if name not in names or name == "intercept":
            raise InputError("dropped", f"{name!r} is not a term that the model can lose")
    left = [index for index, name in enumerate(names) if name not in dropped]
    if not left:
        raise InputError("dropped", "at least one term must stay in the model")
    kept = np.isin(model.owners, left)
    if not dropped:
        return model, kept
    return Terms(model.factors, [model.terms[index] for index in left], model.divisors), kept


def model_terms(
    factors: Sequence[DesignFactor], model: str | Sequence[str], components: Sequence[int] = ()
) -> list[Term]:
    """The terms of a key of DESIGN_MODELS, or those listed. `components` are a mixture's."""
    if is_built_in(model):
        terms = _built_in(factors, str(model))
        return _scheffe(terms, components) if components else terms
    text = model if isinstance(model, str) else "\n".join(model)
    terms = read_terms(text, [factor.name for factor in factors])
    for term in terms:
        if name := raised_category(factors, term):
            raise InputError("model", f"{name} is categorical, so it has no powers")
        if max(term) > limits.DEGREE:
            raise InputError("model", f"the highest power is {limits.DEGREE}, got {max(term)}")
    singles = of_order(factors, 1)
    if components and all(singles[index] in terms for index in components):
        return [term for term in terms if any(term)]  # the components add up to the intercept
    return terms


def is_built_in(model: str | Sequence[str]) -> bool:
    return isinstance(model, str) and model in DESIGN_MODELS


def with_every_level(factors: Sequence[DesignFactor], terms: Sequence[Term]) -> list[Term]:
    """A model without an intercept, in which a category gives each of its levels one.

    Effects add up to zero over the levels. So the intercept returns, to hold their average.
    """
    singles = zip(factors, of_order(factors, 1), strict=True)
    if any(isinstance(factor, CategoricalFactor) and term in terms for factor, term in singles):
        return [*of_order(factors, 0), *terms]
    return list(terms)


def _built_in(factors: Sequence[DesignFactor], model: str) -> list[Term]:
    terms = [*of_order(factors, 0), *of_order(factors, 1)]
    if model == "factorial":
        if (count := 2 ** len(factors)) > limits.TERMS:
            raise InputError("model", f"has at least {count:,} terms; the limit is {limits.TERMS}")
        return sorted(itertools.product((1, 0), repeat=len(factors)), key=sum)
    highest = {"main": 0, "interactions": 1, "quadratic": 2}[model]
    return terms + [term for term in of_order(factors, 2) if max(term) <= highest]


def _scheffe(terms: Sequence[Term], components: Sequence[int]) -> list[Term]:
    """The same polynomial without the terms that the components' fixed total makes redundant.

    Those are the intercept and the components' squares (Scheffé 1958), and any term in the process
    factors that is also crossed with every component (Kowalski, Cornell and Vining 2000).
    """

    def crossed(term: Term) -> bool:
        times = [tuple(p + (i == index) for i, p in enumerate(term)) for index in components]
        return all(product in terms for product in times)

    kept = []
    for term in terms:
        power = max(term[index] for index in components)
        if power == 1 or (power == 0 and not crossed(term)):
            kept.append(term)
    return kept
