"""Bayesian optimal design of experiments."""

from .analysis.fit import ResponseFit, fit_responses
from .curves.interval import CurveDesign, IntervalDesigns, credible_ellipse, interval_designs
from .curves.models import EmaxCurve, LogisticCurve, MichaelisMentenCurve, PolynomialCurve
from .diagnostics.compare import Efficiencies, RunsCurve, compare_criteria, criterion_by_runs
from .diagnostics.losses import (
    LossCheck,
    SimulatedRisk,
    serial_covariance,
    simulate_design,
    simulate_losses,
    spaced_regressors,
)
from .diagnostics.scoring import (
    AliasMap,
    ScoredDesign,
    alias_map,
    design_space_fractions,
    score_design,
    term_power,
)
from .search.criteria import DESIGN_CRITERIA
from .search.optimal import OptimalDesign, optimal_design
from .search.plan import RunPlan, plan_runs
from .study.factors import CategoricalFactor, NumericFactor
from .study.study import Study
from .study.terms import DESIGN_MODELS

__all__ = [
    "DESIGN_CRITERIA",
    "DESIGN_MODELS",
    "AliasMap",
    "CategoricalFactor",
    "CurveDesign",
    "Efficiencies",
    "EmaxCurve",
    "IntervalDesigns",
    "LogisticCurve",
    "LossCheck",
    "MichaelisMentenCurve",
    "NumericFactor",
    "OptimalDesign",
    "PolynomialCurve",
    "ResponseFit",
    "RunPlan",
    "RunsCurve",
    "ScoredDesign",
    "SimulatedRisk",
    "Study",
    "alias_map",
    "compare_criteria",
    "credible_ellipse",
    "criterion_by_runs",
    "design_space_fractions",
    "fit_responses",
    "interval_designs",
    "optimal_design",
    "plan_runs",
    "score_design",
    "serial_covariance",
    "simulate_design",
    "simulate_losses",
    "spaced_regressors",
    "term_power",
]
