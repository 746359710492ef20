"""A polynomial model in coded factors."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ...errors import InputError
from ...types import Floats
from .. import limits
from .factors import CategoricalFactor, DesignFactor, NumericFactor
from .notation import SUPERSCRIPTS, read_terms

Term = tuple[int, ...]  # the power of each factor

DESIGN_MODELS = {
    "main": "Main effects",
    "interactions": "Main effects and interactions",
    "quadratic": "Full quadratic",
}


def raised(name: str, power: int) -> str:
    return name + "".join(SUPERSCRIPTS[int(digit)] for digit in str(power)) * (power > 1)


def of_order(factors: Sequence[DesignFactor], order: int) -> list[Term]:
    """Every product of that many factors, the interactions first. Categories have no powers."""
    places = range(len(factors))
    products = itertools.combinations_with_replacement(places, order)
    terms = [tuple(map(product.count, places)) for product in products]
    return sorted((term for term in terms if not _raised_category(factors, term)), key=max)


def model_terms(factors: Sequence[DesignFactor], model: str | Sequence[str]) -> list[Term]:
    """The terms of a key of DESIGN_MODELS, or those listed."""
    if isinstance(model, str) and model in DESIGN_MODELS:
        highest = {"main": 0, "interactions": 1, "quadratic": 2}[model]
        second = [term for term in of_order(factors, 2) if max(term) <= highest]
        return [*of_order(factors, 0), *of_order(factors, 1), *second]
    text = model if isinstance(model, str) else "\n".join(model)
    terms = read_terms(text, [factor.name for factor in factors])
    for term in terms:
        if name := _raised_category(factors, term):
            raise InputError("model", f"{name} is categorical, so it has no powers")
        if max(term) > limits.DEGREE:
            raise InputError("model", f"the highest power is {limits.DEGREE}, got {max(term)}")
    return terms


def width(factors: Sequence[DesignFactor], term: Term) -> int:
    return math.prod(len(_parts(f, power)) for f, power in zip(factors, term, strict=True))


class Terms:
    """`parts[column, factor]` is a number's power, or a category's level from 1; 0 if absent."""

    def __init__(self, factors: Sequence[DesignFactor], terms: Sequence[Term]) -> None:
        self.factors, self.terms = factors, terms
        if (count := sum(width(factors, term) for term in terms)) > limits.TERMS:
            raise InputError("model", f"has {count:,} terms; the limit is {limits.TERMS}")
        columns = [c for term in terms for c in itertools.product(*map(_parts, factors, term))]
        self.parts = np.array(columns, dtype=np.int64).reshape(-1, len(factors))
        self.names = [self._name(column) for column in columns]
        self.highest = self.parts.max(axis=0, initial=0)
        # Each column is a product of a few columns of the factors' bases, set side by side.
        starts = np.cumsum(self.highest + 1) - self.highest - 1
        order = max(1, np.count_nonzero(self.parts, axis=1).max(initial=0))
        self._slots = np.sort(np.where(self.parts, self.parts + starts, 0))[:, -order:].T

    def basis(self, index: int, coded: Floats) -> Floats:
        """The values of a factor's parts, from part 0, which is 1."""
        factor, parts = self.factors[index], np.arange(self.highest[index] + 1)
        if isinstance(factor, NumericFactor):
            return np.vander(coded, len(parts), increasing=True)
        last = coded[:, None] == len(factor.levels) - 1
        return np.where(parts == 0, 1.0, (coded[:, None] == parts - 1) * 1.0 - last)

    def regressors(self, coded: Floats) -> Floats:
        return self.products(np.hstack([self.basis(i, values) for i, values in enumerate(coded.T)]))

    def products(self, bases: Floats) -> Floats:
        result = bases.take(self._slots[0], axis=-1)
        for slots in self._slots[1:]:
            result *= bases.take(slots, axis=-1)
        return result

    def moments(self, marginals: Sequence[tuple[Floats, Floats]]) -> Floats:
        """The mean of ffᵀ when each factor takes its (values, probabilities) independently."""
        result = np.ones((len(self.names),) * 2)
        for index, (values, probabilities) in enumerate(marginals):
            columns = self.basis(index, values)[:, self.parts[:, index]]
            result *= (columns.T * probabilities) @ columns
        return result

    def _name(self, column: Sequence[int]) -> str:
        words = [
            f"{f.name}[{f.levels[part - 1]}]"
            if isinstance(f, CategoricalFactor)
            else raised(f.name, part)
            for f, part in zip(self.factors, column, strict=True)
            if part
        ]
        return " × ".join(words) or "intercept"


def _parts(factor: DesignFactor, power: int) -> Sequence[int]:
    return (
        range(1, len(factor.levels)) if power and isinstance(factor, CategoricalFactor) else [power]
    )


def _raised_category(factors: Sequence[DesignFactor], term: Term) -> str:
    pairs = zip(factors, term, strict=True)
    return next(
        (f.name for f, power in pairs if power > 1 and isinstance(f, CategoricalFactor)), ""
    )
