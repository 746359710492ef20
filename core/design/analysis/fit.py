"""The posterior of the coefficients, once the responses are in."""

from dataclasses import dataclass, replace

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ...checks import floats, fraction, require
from ...errors import InputError
from ...types import Floats
from ..diagnostics.scoring import conditioned
from ..matrices import condensed, squared_norms
from ..study.study import Columns, Study


@dataclass(frozen=True, eq=False)
class ResponseFit:
    """The coefficients' posterior, with intervals from `low` to `high` that hold `mass`.

    `study` counts these runs as made, so that `plan_runs` on it gives the best next ones.
    `spare_runs` are the degrees of freedom of the noise sd, infinite if it was given.
    """

    study: Study
    names: list[str]
    mean: Floats
    sd: Floats
    low: Floats
    high: Floats
    mass: float
    covariance: Floats
    noise_sd: float
    spare_runs: float
    observed: Floats
    fitted: Floats
    left_out: int


def fit_responses(
    study: Study,
    sheet: Columns,
    responses: ArrayLike,
    *,
    estimate_noise: bool = True,
    mass: float = 0.95,
) -> ResponseFit:
    """Rows whose response is NaN are left out. The sheet replaces the study's runs made."""
    mass, values = fraction("mass", mass), floats("responses", responses)
    rows = len(study.code(sheet, "sheet"))
    if values.shape != (rows,):
        raise InputError("responses", f"must hold {rows} values, got shape {values.shape}")
    done = ~np.isnan(values)
    require("responses", values, ~done | (np.abs(values) < 1e50), "finite and below 1e50")
    if not done.any():
        raise InputError("responses", "no run has a response yet")
    wanted = [factor.name for factor in study.plain.factors] + ["block"] * ("block" in sheet)
    made = {name: np.asarray(sheet[name])[done].tolist() for name in wanted}
    past = replace(study, made=made, blocks=0)
    regressors, observed = past.terms.regressors(past.made_points), values[done]

    # One rotation brings any number of runs down to one row a term, and the residual.
    size = len(past.names)
    triangle = condensed(np.column_stack([regressors, observed]))
    left, right = triangle[:, :size], triangle[:, size]
    noise_sd, spare = study.noise_sd, np.inf
    if estimate_noise:
        conditioned(past, left, right, noise_sd, "sheet")
        least, _, rank, _ = np.linalg.lstsq(left, right, rcond=1e-11)
        spare, residual = len(observed) - int(rank), np.linalg.norm(right - left @ least)
        if not spare or residual <= 1e-14 * np.linalg.norm(observed):
            cause = "the model fits these runs exactly, so they cannot show the noise; give its sd"
            raise InputError("noise_sd", cause)
        noise_sd = float(residual / np.sqrt(spare))
    posterior = conditioned(past, left, right, noise_sd, "sheet")
    sd = np.sqrt(squared_norms(posterior.root))
    reach = -scipy.special.stdtrit(spare, (1 - mass) / 2) * sd
    return ResponseFit(
        replace(study, made=made, noise_sd=noise_sd),
        past.names,
        posterior.mean,
        sd,
        posterior.mean - reach,
        posterior.mean + reach,
        mass,
        posterior.covariance,
        noise_sd,
        spare,
        observed,
        regressors @ posterior.mean,
        rows - len(observed),
    )
