"""The chance that a design detects an effect."""

import numpy as np
import scipy

from ...checks import finite, fraction
from ...types import Floats
from ..analysis.reml import error_df
from ..matrices import narrowed, squared_norms
from ..study.groups import group_means
from .scoring import ScoredDesign


def term_power(design: ScoredDesign, effect: float, level: float = 0.05) -> Floats:
    """For each term, the chance of detecting a coefficient of size `effect`, two-sided.

    Without a prior this is the t test, or the z test if no run is spare. With one, it is the chance
    that the credible interval leaves out zero, when the other coefficients are at their means. In a
    split plot, terms that stay fixed within whole plots have the plots' degrees of freedom.

    Parameters
    ----------
    design : ScoredDesign
        From `score_design`.
    effect : float
        The coefficient to detect. For a coded factor it is half the change from low to high.
    level : float
        The significance level.

    Returns
    -------
    ndarray
        The power for each of `design.study.names`.
    """
    effect, level = finite.one("effect", effect), fraction.one("level", level)
    errors, study = design.standard_errors, design.study
    if _error_df(design).min() >= 1 and not len(study.prior):
        df = _error_df(design)
        critical = -scipy.special.stdtrit(df, level / 2)
        # As an F test; far beyond the critical value the power is 1 to rounding.
        shift = np.minimum(np.abs(effect) / errors, 10 * critical + 40)
        missed = scipy.special.ncfdtr(1, df, np.maximum(shift**2, 1e-12), critical**2)
        return 1 - np.nan_to_num(missed)
    gain = design.posterior.covariance @ narrowed(design.rows.T) / study.noise_sd
    pull = np.einsum("ij,ij->i", gain, narrowed(design.rows.T)) / study.noise_sd
    mean = study.prior_means + pull * (effect - study.prior_means)
    spread = np.maximum(np.sqrt(squared_norms(gain)), 1e-12 * errors)
    edge = -scipy.special.ndtri(level / 2) * errors
    return scipy.special.ndtr((mean - edge) / spread) + scipy.special.ndtr((-mean - edge) / spread)


def _error_df(design: ScoredDesign) -> Floats:
    """The degrees of freedom of each term's test."""
    plots = design.plots
    if plots is None:
        return np.full(len(design.study.names), design.spare_runs)
    regressors = design.study.terms.regressors(design.points)
    fixed = np.isclose(regressors, group_means(regressors, plots)[plots]).all(axis=0)
    return np.where(fixed, *error_df(regressors, plots)).astype(float)
