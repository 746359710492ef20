"""The fitted model, once the responses are in: its effects, predictions and best settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...checks import count, finite, floats, fraction, pick, require
from ...errors import InputError
from ...results import Result, Tabular, labels_of
from ...types import FloatOrArray, Floats
from ..diagnostics.aliases import full_aliases
from ..matrices import squared_norms
from ..study.groups import Columns
from ..study.study import Study
from ..study.terms import omitted_terms
from . import adequacy
from .adequacy import LackOfFit, MissingTerm
from .effects import LevelEffects, factor_contrasts, level_effects, real_equation, term_contrasts
from .estimation import noise_floor, with_known_noise, with_unknown_noise
from .inference import FTest, Inference
from .lenth import LenthAnalysis
from .optimum import best_point, binding
from .sheet import require_overlap, split_plot_options, used_columns, with_evident_mixture

GOALS = {"max": "Maximum", "min": "Minimum", "target": "A target value"}


@dataclass(frozen=True, eq=False)
class Prediction(Tabular, columns=["mean", "low", "high", "run_low", "run_high"]):
    """The predicted response f(x)ᵀθ at each of some settings, in an average block.

    Attributes
    ----------
    mean : ndarray
        The prediction.
    low, high : ndarray
        The interval for the mean response.
    run_low, run_high : ndarray
        The prediction interval for a new run, which adds the noise.
    """

    mean: Floats
    low: Floats
    high: Floats
    run_low: Floats
    run_high: Floats


@dataclass(frozen=True, eq=False)
class BestSettings(Result):
    """The best allowed settings, in steps that can be dialled, and what they should give.

    Attributes
    ----------
    settings : dict
        Each factor's value.
    predicted : float
        The predicted response there.
    low, high : float
        The prediction interval for one new run.
    goal : str
        "max", "min" or "target".
    target : float or None
        The target, if that is the goal.
    reached : bool
        False if no allowed setting is predicted to reach the target.
    ends : dict
        "lower" or "upper" for each numeric factor that stands at an end of its range.
    on_constraint : bool
        Whether a constraint holds the settings back.
    untried : list of str
        The factors whose setting lies beyond all the runs, where the model extrapolates.
    """

    settings: dict[str, Any]
    predicted: float
    low: float
    high: float
    goal: str
    target: float | None
    reached: bool
    ends: dict[str, str]
    on_constraint: bool
    untried: list[str]


@dataclass(frozen=True, eq=False)
class ResponseFit(
    Tabular,
    columns=["mean", "sd", "low", "high"],
    index="names",
    shown=["important", "noise_sd", "r_squared", "method", "names", "mean"],
):
    """A study's model, fitted to the responses. `to_frame()` lists the coefficients.

    Attributes
    ----------
    study : Study
        The study with these runs as made, so that `plan_runs` on it gives the best next ones.
    past : Study
        The same with no block for new runs. Its terms are those that were fitted.
    names : list of str
        The coefficients' names.
    mean, sd : ndarray
        Their estimates and standard errors: with a prior, the posterior means and sds.
    low, high : ndarray
        Their intervals.
    mass : float
        The probability that each interval holds. Tests use the level 1 − mass.
    covariance : ndarray
        The covariance of the coefficients.
    noise_sd : float
        The sd of a run's noise, within a whole plot if there are any.
    whole_plot_variance : float
        The variance between whole plots, or zero.
    spare_runs : float
        The degrees of freedom of the noise sd, infinite if it was given.
    method : str
        "least squares"; "exact" if that leaves no residual; "known noise"; "Lenth" for a saturated
        design; "REML" for a split plot; or "Bayes" for a prior with unknown noise.
    lenth : LenthAnalysis or None
        The analysis of a saturated design.
    observed, fitted : ndarray
        The responses, and the model's values for them.
    left_out : int
        The rows that had no response.
    from_codes : list of str
        The factors whose column held codes, −1 to 1, and not real units.
    inference : Inference
        Gives the interval and test of any combination of the coefficients.
    """

    study: Study
    past: Study
    names: list[str]
    mean: Floats
    sd: Floats
    low: Floats
    high: Floats
    mass: float
    covariance: Floats
    noise_sd: float
    whole_plot_variance: float
    spare_runs: float
    method: str
    lenth: LenthAnalysis | None
    observed: Floats
    fitted: Floats
    left_out: int
    from_codes: list[str]
    inference: Inference = field(repr=False)

    @cached_property
    def factor_tests(self) -> dict[str, FTest]:
        """For each factor, the test of all its terms together. A mixture is one: "the blend"."""
        return {name: self.inference.test(c) for name, c in factor_contrasts(self.past).items()}

    @cached_property
    def anova(self) -> dict[str, FTest]:
        """For each term, the test of leaving it out of the whole model (type III)."""
        return {name: self.inference.test(c) for name, c in term_contrasts(self.past).items()}

    @cached_property
    def important(self) -> list[str]:
        """The factors that clearly matter, the clearest first."""
        if self.lenth:
            columns = self.past.terms.parts[[self.names.index(n) for n in self.lenth.active]]
            indices = dict.fromkeys(np.nonzero(columns)[1].tolist())
            return [self.past.terms.factors[index].name for index in indices]
        tests = self.factor_tests
        clear = [name for name, test in tests.items() if test.p < 1 - self.mass]
        return sorted(clear, key=lambda name: (tests[name].p, -tests[name].f))

    @cached_property
    def level_effects(self) -> LevelEffects:
        """The effect of every level of every category."""
        return level_effects(self.past, self.inference, self.mass)

    @cached_property
    def lack_of_fit(self) -> LackOfFit | None:
        """The test of the model against pure error, or None if these runs allow none."""
        known = self.noise_sd if self.method == "known noise" else None
        floor = noise_floor(self.observed)
        return adequacy.lack_of_fit(self.past, self._regressors, self.observed, known, floor)

    @cached_property
    def missing_term(self) -> MissingTerm | None:
        """The term that the model most seems to lack, or None if none can be tested."""
        floor = noise_floor(self.observed)
        return adequacy.missing_term(self.past, self._regressors, self.observed, floor)

    @cached_property
    def aliases(self) -> dict[str, list[str]]:
        """For a coefficient, the terms outside the model that these runs cannot tell from it."""
        omitted = omitted_terms(self.past.plain, self.past.components)[0]
        points = np.unique(self.past.made_points, axis=0)
        extra = omitted.regressors(points[:, : len(omitted.factors)])
        return full_aliases(self.past.terms, self.past.terms.regressors(points), omitted, extra)

    @property
    def r_squared(self) -> float:
        """The share of the responses' variation that the model explains."""
        return self._r_squared[0]

    @property
    def adjusted_r_squared(self) -> float:
        """R² with each sum of squares divided by its degrees of freedom."""
        return self._r_squared[1]

    @cached_property
    def equation(self) -> dict[str, float]:
        """The coefficient of each product of factors in real units, for an average block."""
        return real_equation(self.past.plain, self.mean)

    def predict(self, settings: Mapping[str, Any]) -> FloatOrArray:
        """The predicted response: a float for a value of each factor, an array for columns."""
        means = self._predictors(settings) @ self.mean
        columns = any(np.ndim(settings[factor.name]) for factor in self.past.plain.factors)
        return means if columns else float(means[0])

    def prediction(self, settings: Mapping[str, Any], runs: int = 1) -> Prediction:
        """The prediction with its intervals. That for a new run is for the mean of `runs`."""
        rows = self._predictors(settings)
        return Prediction(
            rows @ self.mean,
            *self.inference.interval(rows, self.mass),
            *self.inference.interval(rows, self.mass, count("runs", runs, 1)),
        )

    def best(self, goal: str | float = "max", target: float | None = None) -> dict[str, Any]:
        """The allowed settings for "max", "min" or a target value, without rounding."""
        goal, target = _checked_goal(goal, target)
        return self._settings(best_point(self.past, self.inference, goal, target or 0.0))

    def optimum(self, goal: str | float = "max", target: float | None = None) -> BestSettings:
        """The best settings that can be dialled, with their prediction and what limits them."""
        goal, target = _checked_goal(goal, target)
        study = self.past
        exact = best_point(study, self.inference, goal, target or 0.0)
        point = exact if study.candidates is not None else study.region.dialled(exact[None])[0]
        rows = study.predictors(np.array([point, exact]))
        low, high = self.inference.interval(rows[:1], self.mass, 1)
        predicted, unrounded = (rows @ self.mean).tolist()
        tolerance = 1e-3 * np.ptp(self.fitted) + 0.05 * self.noise_sd
        reached = target is None or bool(abs(unrounded - target) <= tolerance)
        ends, on_constraint = ({}, False) if goal == "target" and reached else binding(study, exact)
        made = study.made_points[:, : len(point)]
        untried = (point < made.min(axis=0) - 0.05) | (point > made.max(axis=0) + 0.05)
        return BestSettings(
            self._settings(point),
            predicted,
            float(low[0]),
            float(high[0]),
            goal,
            target,
            reached,
            ends,
            on_constraint,
            [f.name for f, beyond in zip(study.plain.factors, untried, strict=True) if beyond],
        )

    @cached_property
    def _regressors(self) -> Floats:
        return self.past.terms.regressors(self.past.made_points)

    @cached_property
    def _r_squared(self) -> tuple[float, float]:
        return adequacy.r_squared(self._regressors, self.observed, self.fitted)

    def _predictors(self, settings: Mapping[str, Any]) -> Floats:
        given = [f.name for f in self.past.plain.factors if f.name in settings]
        rows = max((len(settings[name]) for name in given if np.ndim(settings[name])), default=1)
        columns = {n: settings[n] if np.ndim(settings[n]) else [settings[n]] * rows for n in given}
        points = self.past.code(columns, "settings")
        self.past.region.require_blends(points, "settings")
        return self.past.predictors(points)

    def _settings(self, point: Floats) -> dict[str, Any]:
        return {name: column[0] for name, column in self.past.decode(point[None]).items()}


def fit_responses(
    study: Study,
    sheet: Columns,
    responses: ArrayLike,
    *,
    estimate_noise: bool = True,
    mass: float = 0.95,
) -> ResponseFit:
    """Fit a study's model to the responses of its runs.

    Without a prior this is least squares, θ̂ = (XᵀX)⁻¹Xᵀy. A saturated design takes its noise from
    Lenth's method, and a split plot its two variances from REML. With a prior the result is the
    posterior, averaged over the noise sd unless that is given.

    Parameters
    ----------
    study : Study
        The factors, the model and the region. The sheet replaces its runs made.
    sheet : table
        A column for each factor, and perhaps "block" and "whole_plot", in any case.
    responses : array_like
        One for each row. Rows whose response is NaN are left out.
    estimate_noise : bool
        If false, the study's `noise_sd` and `variance_ratio` are taken as known.
    mass : float
        The probability that each interval holds.

    Returns
    -------
    ResponseFit

    References
    ----------
    Myers, Montgomery and Anderson-Cook (2009), Response Surface Methodology.

    Examples
    --------
    >>> sheet = {"heat": [150, 150, 175, 175, 200, 200]}
    >>> fit = fit_responses(Study("heat: 150 to 200", "quadratic"), sheet, [59, 61, 71, 73, 67, 69])
    >>> fit.important, fit.optimum("max").settings, round(fit.predict({"heat": 175}), 6)
    (['heat'], {'heat': 181.2}, 72.0)
    """
    mass, values = fraction.one("mass", mass), floats("responses", responses)
    labels_of(sheet=sheet, responses=responses)
    sheet = used_columns(study, sheet)
    from_codes = study.coded_columns(sheet, "sheet")
    sheet = {**sheet, **from_codes}
    points = study.code(sheet, "sheet")
    if values.shape != (len(points),):
        raise InputError("responses", f"must hold {len(points)} values, got shape {values.shape}")
    done = ~np.isnan(values)
    require("responses", values, ~done | (np.abs(values) < 1e50), "finite and below 1e50")
    if not done.any():
        raise InputError("responses", "no run has a response yet")
    require_overlap(study, points)
    study = with_evident_mixture(study, sheet)
    study.region.require_blends(points, "sheet")
    made, coded = {name: column[done] for name, column in sheet.items()}, points[done]
    past = study.after(made, coded, blocks=0)
    regressors, observed = past.terms.regressors(past.made_points), values[done]
    if estimate_noise:
        found = with_unknown_noise(past, regressors, observed, mass)
    else:
        found = with_known_noise(past, regressors, observed)
    inference, exact = found.inference, found.method == "exact"
    root, noise_sd = inference.root, study.noise_sd if exact else inference.noise_sd
    return ResponseFit(
        study.after(made, coded, noise_sd=noise_sd, **split_plot_options(past, inference)),
        past,
        past.names,
        inference.mean,
        np.sqrt(squared_norms(root)),
        *inference.interval(np.eye(len(root)), mass),
        mass,
        root @ root.T,
        0.0 if exact else inference.noise_sd,
        inference.plot_variance,
        found.df,
        found.method,
        found.lenth,
        observed,
        regressors @ inference.mean,
        len(points) - len(observed),
        list(from_codes),
        inference,
    )


def _checked_goal(goal: str | float, target: float | None) -> tuple[str, float | None]:
    if not isinstance(goal, str):
        return "target", finite.one("target", goal)
    pick("goal", goal, GOALS)
    if goal != "target":
        return goal, None
    if target is None:
        raise InputError("target", "needs a number")
    return goal, finite.one("target", target)
