"""An experiment as its owner describes it: factors, model, region, prior and the runs so far."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...checks import count, settle, vector, whole
from ...errors import InputError
from ...probability.gaussian import factor
from ...types import Floats
from .. import limits
from ..matrices import condensed, contrast, narrowed, per_term, weighting_root
from ..search.criteria import Aims
from ..search.optimal import checked_scale, require_size
from .factors import CategoricalFactor, DesignFactor, check_factors, level_label
from .notation import read_constraints, read_factors
from .prior import prior_rows
from .region import Region, grid_region, listed_region, uniform_sample
from .terms import Terms, model_terms

# Columns by name: a dict of lists, or a DataFrame.
Columns = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Study:
    """Coefficients, and so the prior, Λ and c, refer to factors coded from −1 to 1.

    `model` is "main", "interactions", "quadratic" or a list of terms. `blocks` is the number of
    blocks of new runs, or their sizes. Runs already `made` keep the blocks in their "block" column.
    `levels` is the number of settings tried for a continuous factor.
    """

    factors: str | Sequence[DesignFactor]
    model: str | Sequence[str] = "main"
    _: KW_ONLY
    constraints: str = ""
    candidates: Columns | None = None
    made: Columns | None = None
    blocks: int | Sequence[float] = 1
    repeats: bool = True
    levels: int | None = None
    prior_sd: ArrayLike | None = None
    prior_covariance: ArrayLike | None = None
    prior_mean: ArrayLike = 0.0
    noise_sd: float = 1.0
    weighting: ArrayLike | None = None
    c: ArrayLike | None = None

    plain: Terms = field(init=False, repr=False)  # the model without its block effects
    terms: Terms = field(init=False, repr=False)
    region: Region = field(init=False, repr=False)
    made_points: Floats = field(init=False, repr=False)
    new_blocks: range = field(init=False, repr=False)
    prior: Floats = field(init=False, repr=False)  # rows whose Gram matrix is its precision

    def __post_init__(self) -> None:
        given = self.factors
        factors = read_factors(given) if isinstance(given, str) else list(given)
        check_factors(factors)
        plain = Terms(factors, model_terms(factors, self.model))
        settle(self, plain=plain, terms=plain, noise_sd=checked_scale("noise_sd", self.noise_sd))
        self._add_blocks()
        size, extra = len(plain.names), len(self.names) - len(plain.names)
        prior = self._padded(prior_rows(self.prior_sd, self.prior_covariance, size).T).T
        if len(prior):
            # A block effect is as uncertain as the least certain term.
            vaguest = np.linalg.norm(prior[:, :size], axis=0).min()
            prior = np.vstack([prior, vaguest * np.eye(extra, size + extra, size)])
        per_term("prior_mean", self.prior_mean, size)
        settle(self, prior=prior, region=self._region())

    @property
    def names(self) -> list[str]:
        return self.terms.names

    @property
    def blocked(self) -> bool:
        return self.terms is not self.plain

    @property
    def prior_means(self) -> Floats:
        return self._padded(per_term("prior_mean", self.prior_mean, len(self.plain.names)))

    @cached_property
    def known(self) -> Floats:
        """Rows whose Gram matrix is the precision from the prior and the runs made."""
        made = self.terms.regressors(self.made_points) / self.noise_sd
        return np.vstack([self.prior, condensed(made)])

    @cached_property
    def sample(self) -> Floats:
        """Settings that stand for the whole region."""
        if self.candidates is not None:
            return self.region.points
        return uniform_sample(self.plain, self.region, 4000)

    @cached_property
    def aims(self) -> Aims:
        size = len(self.plain.names)
        weighting, c = weighting_root(self.weighting, size), contrast(self.c, size)
        return Aims(
            np.eye(len(self.names), size),
            self.predictors(self.region.points).T,
            self._padded(self._average()),
            None if weighting is None else self._padded(weighting),
            None if c is None else self._padded(c),
        )

    def predictors(self, points: Floats) -> Floats:
        """The regressors that predict the response in an average block."""
        return self._padded(self.plain.regressors(points).T).T

    def code(self, table: Columns, name: str) -> Floats:
        """The rows of a table as coded settings, without their blocks."""
        columns = []
        for own in self.plain.factors:
            if own.name not in table:
                found = ", ".join(map(str, list(table)[:25]))
                raise InputError(name, f"has no column {own.name!r}; its columns are {found}")
            if not 0 < (rows := len(table[own.name])) <= limits.TABLE_ROWS:
                raise InputError(name, f"must have 1 to {limits.TABLE_ROWS:,} rows, got {rows:,}")
            require_size(name, rows, len(self.plain.names))
            columns.append(own.code(table[own.name], name))
        if len({*map(len, columns), len(table.get("block", columns[0]))}) > 1:
            raise InputError(name, "its columns differ in length")
        return np.column_stack(columns)

    def decode(self, points: Floats) -> dict[str, list[Any]]:
        columns = {f.name: f.decode(x) for f, x in zip(self.terms.factors, points.T, strict=False)}
        return {"block": columns.pop("block")} | columns if "block" in columns else columns

    def block_sizes(self, runs: float, exact: bool) -> list[float]:
        blocks = len(self.new_blocks)
        if np.ndim(self.blocks):
            sizes = vector("blocks", self.blocks).tolist()
            if sum(sizes) != runs:
                raise InputError("blocks", f"the sizes add up to {sum(sizes):g}, not {runs:g} runs")
            return sizes
        if not 0 < blocks <= (runs if exact else np.inf):
            raise InputError("blocks", f"must be from 1 to the {runs:g} runs, got {blocks}")
        return [
            runs // blocks + (i < runs % blocks) if exact else runs / blocks for i in range(blocks)
        ]

    def _add_blocks(self) -> None:
        factors = list(self.plain.factors)
        made, labels = np.zeros((0, len(factors))), []
        if self.made is not None:
            made, labels = self.code(self.made, "made"), block_labels(self.made, "made")
        if np.ndim(self.blocks) and not np.all(whole("blocks", self.blocks)):
            raise InputError("blocks", "each block needs at least one run")
        asked: Any = np.size(self.blocks) if np.ndim(self.blocks) else self.blocks
        new = count("blocks", asked, 0, limits.BLOCKS)
        labels = labels or ["1"] * len(made) * (new > 1)
        earlier = list(dict.fromkeys(labels))
        names = [str(n) for n in range(1, len(earlier) + new + 1) if str(n) not in earlier][:new]
        if len(earlier) + new > 1:
            block = CategoricalFactor("block", (*earlier, *names))
            terms = [*((*term, 0) for term in self.plain.terms), (0,) * len(factors) + (1,)]
            settle(self, terms=Terms([*factors, block], terms))
            made = np.column_stack([made, block.code(labels, "made")])
        settle(self, made_points=made, new_blocks=range(len(earlier), len(earlier) + new))

    def _region(self) -> Region:
        fences = read_constraints(self.constraints, self.plain.factors)
        if self.candidates is not None:
            return listed_region(self.code(self.candidates, "candidates"), *fences)
        levels = None if self.levels is None else count("levels", self.levels, 2, 201)
        return grid_region(self.plain, *fences, levels, self.repeats, max(len(self.new_blocks), 1))

    def _average(self) -> Floats:
        if self.candidates is not None or len(self.region.room):
            return narrowed(self.plain.regressors(self.sample).T) / np.sqrt(len(self.sample))
        nodes, weights = np.polynomial.legendre.leggauss(self.plain.highest.max() + 1)
        marginals = [
            (own, np.full(len(own), 1 / len(own)))
            if isinstance(f, CategoricalFactor)
            else (nodes, weights / 2)
            for f, own in zip(self.plain.factors, self.region.levels, strict=True)
        ]
        return factor(self.plain.moments(marginals)).root

    def _padded(self, array: Floats) -> Floats:
        """With zeros for the block effects, along the first axis."""
        extra = len(self.names) - len(self.plain.names)
        return np.concatenate([array, np.zeros((extra, *array.shape[1:]))]) if extra else array


def block_labels(table: Columns, name: str) -> list[str]:
    labels = [level_label(label) for label in table.get("block", ())]
    for row, label in enumerate(labels, 1):
        if label in ("", "nan"):
            raise InputError(name, f"row {row} has no block")
    if len(set(labels)) > limits.BLOCKS:
        raise InputError(name, f"has {len(set(labels)):,} blocks; the limit is {limits.BLOCKS}")
    return labels
