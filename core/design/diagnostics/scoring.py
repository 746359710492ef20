"""What a design will tell, whoever made it."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import scipy

from ...checks import finite, fraction
from ...errors import InputError
from ...probability.gaussian import LinearPosterior, linear_posterior
from ...types import Floats
from .. import limits
from ..matrices import condensed, covariance_root, narrowed, squared_norms
from ..search.criteria import DESIGN_CRITERIA, Objective
from ..search.plan import RunPlan, worst_variance
from ..study.factors import NumericFactor
from ..study.study import Columns, Study, block_labels
from ..study.terms import Terms, of_order, width


@dataclass(frozen=True, eq=False)
class ScoredDesign:
    """A design together with the runs made before it. `rows` are their regressors × √count.

    `values` holds each criterion that the study defines. `information_gain` is what the new runs
    are expected to add, in nats; it is infinite if nothing was known of some coefficient.
    """

    study: Study
    runs: float
    points: Floats
    counts: Floats
    rows: Floats
    posterior: LinearPosterior
    values: dict[str, float]
    standard_errors: Floats
    information_gain: float
    spare_runs: float  # the residual degrees of freedom
    outside: int  # the new runs that break a constraint or leave a factor's range


def score_design(study: Study, design: RunPlan | Columns) -> ScoredDesign:
    """Score a plan, or any table with a column for each factor and perhaps one for "block"."""
    if isinstance(design, RunPlan):
        points, counts = design.points, design.counts.astype(float)
    else:
        points = study.code(design, "design")
        labels = block_labels(design, "design") or ["1"] * len(points)
        sizes = Counter(labels)
        study = replace(study, blocks=list(sizes.values()) if len(sizes) > 1 else 1)
        if study.blocked:
            index = dict(zip(sizes, study.new_blocks, strict=True))
            points = np.column_stack([points, [index[label] for label in labels]])
        counts = np.ones(len(points))
    outside = _outside(study, points[:, : len(study.plain.factors)])
    runs = round(float(counts.sum()), 9)
    points = np.vstack([study.made_points, points])
    counts = np.append(np.ones(len(study.made_points)), counts)
    rows = study.terms.regressors(points) * np.sqrt(counts)[:, None]
    posterior = conditioned(study, condensed(rows), None, study.noise_sd, "design")
    # From the root: under a very vague prior, Σ itself has lost the small variances.
    values = {name: aim.tangent(posterior.root, 1).value for name, aim in objectives(study).items()}
    values |= {"G": worst_variance(study, posterior.root)}
    try:
        before = covariance_root(study.known, study.names, "made")
        gain = max(float(np.linalg.slogdet(before)[1]) - posterior.log_det_covariance / 2, 0.0)
    except InputError:
        gain = np.inf
    return ScoredDesign(
        study,
        runs,
        points,
        counts,
        rows,
        posterior,
        {name: float(value) for name, value in values.items()},
        np.sqrt(squared_norms(posterior.root)),
        gain,
        runs + len(study.made_points) - len(study.names),
        outside,
    )


def _outside(study: Study, points: Floats) -> int:
    numeric = [isinstance(factor, NumericFactor) for factor in study.plain.factors]
    return int(
        ((np.abs(points[:, numeric]) > 1 + 1e-9).any(axis=1) | ~study.region.allows(points)).sum()
    )


def conditioned(
    study: Study, rows: Floats, observed: Floats | None, noise_sd: float, field: str
) -> LinearPosterior:
    covariance_root(np.vstack([study.prior, rows / noise_sd]), study.names, field)
    return linear_posterior(
        rows,
        observed,
        noise_covariance=noise_sd**2,
        prior_precision=study.prior.T @ study.prior,
        prior_mean=study.prior_means,
    )


def objectives(study: Study) -> dict[str, Objective]:
    """The criteria that the study defines: c needs its vector, and D a Λ of full rank."""
    aims, found = study.aims, {}
    for name, criterion in DESIGN_CRITERIA.items():
        try:
            found[name] = criterion.objective(aims)
        except InputError:
            continue
    return found


def term_power(design: ScoredDesign, effect: float, level: float = 0.05) -> Floats:
    """For each term, the chance of detecting a coefficient of size `effect`, two-sided.

    Without a prior this is the t test, or the z test if no run is spare. With one, it is the chance
    that the credible interval leaves out zero, when the other coefficients are at their means.
    """
    effect, level = finite("effect", effect), fraction("level", level)
    errors, study = design.standard_errors, design.study
    if design.spare_runs >= 1 and not len(study.prior):
        critical = -scipy.special.stdtrit(design.spare_runs, level / 2)
        # As an F test; far beyond the critical value the power is 1 to rounding.
        shift = np.minimum(np.abs(effect) / errors, 10 * critical + 40)
        missed = scipy.special.ncfdtr(
            1, design.spare_runs, np.maximum(shift**2, 1e-12), critical**2
        )
        return 1 - np.nan_to_num(missed)
    gain = design.posterior.covariance @ narrowed(design.rows.T) / study.noise_sd
    pull = np.einsum("ij,ij->i", gain, narrowed(design.rows.T)) / study.noise_sd
    mean = study.prior_means + pull * (effect - study.prior_means)
    spread = np.maximum(np.sqrt(squared_norms(gain)), 1e-12 * errors)
    edge = -scipy.special.ndtri(level / 2) * errors
    return scipy.special.ndtr((mean - edge) / spread) + scipy.special.ndtr((-mean - edge) / spread)


@dataclass(frozen=True, eq=False)
class AliasMap:
    """`bias[i, j]` is the bias in the estimate of `terms[i]` per unit of `omitted[j]`."""

    terms: list[str]
    omitted: list[str]
    bias: Floats
    complete: bool  # False if there were too many omitted terms to show them all


def alias_map(design: ScoredDesign) -> AliasMap:
    """Against the terms of the lowest order that the model leaves out."""
    study = design.study
    factors, missing = study.plain.factors, []
    # On k levels, the kth power of a factor is no new term.
    highest = [
        len(f.levels) - 1 if isinstance(f, NumericFactor) and f.levels else 99 for f in factors
    ]
    for order in range(1, limits.DEGREE + 2):
        present = set(study.plain.terms)
        terms = (term for term in of_order(factors, order) if term not in present)
        missing += [t for t in terms if all(p <= h for p, h in zip(t, highest, strict=True))]
        if (missing and order > 1) or len(factors) ** order > 10_000:
            break
    fits = np.cumsum([width(factors, term) for term in missing], dtype=float) <= limits.TERMS
    omitted = Terms(factors, missing[: int(fits.sum())])
    extra = omitted.regressors(design.points[:, : len(factors)]) * np.sqrt(design.counts)[:, None]
    bias = design.posterior.covariance @ (design.rows.T @ extra) / study.noise_sd**2
    return AliasMap(study.names, omitted.names, bias.round(12), bool(fits.all()))


def design_space_fractions(design: ScoredDesign) -> tuple[Floats, Floats]:
    """Shares of the region, and the prediction variance that each share stays below."""
    variances = squared_norms(design.study.predictors(design.study.sample) @ design.posterior.root)
    shares = np.linspace(0, 1, 201)
    quantiles = np.quantile(variances, shares)
    # The worst setting is usually a corner, which a sample never hits.
    quantiles[-1] = max(quantiles[-1], design.values["G"])
    return shares, quantiles
