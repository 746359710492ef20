"""Choosing, updating and testing priors; pooling groups; comparing arms."""

from .arms import ArmComparison, ArmTotals, arm_posteriors, arm_totals, compare_arms
from .choosing import preset_prior, prior_from_quantiles, robust_prior
from .curves import DensityCurves, density_curves
from .difference import ArmDifference, arm_difference, difference_cdf
from .group_doubt import GroupIntervals, PriorDoubt, group_intervals, prior_doubt
from .group_views import (
    CompleteRows,
    GroupRanks,
    GroupScore,
    GroupSpread,
    JamesSteinFit,
    complete_rows,
    group_spread,
    james_stein_groups,
    james_stein_obstacle,
    rank_groups,
    score_groups,
)
from .planning import SamplePlan, information_gain, least_risk, plan_sample
from .pooling import Pooling, pool_counts, pool_means, pool_rates
from .predictive import Forecast, Predictive, Surprise, forecast, surprise
from .sensitivity import PriorSensitivity, prior_sensitivity
from .shrinkage import (
    Observations,
    PosteriorPath,
    PosteriorSummary,
    Shrinkage,
    WeightCurve,
    bayes_actions,
    observations,
    posterior_path,
    shrink,
    summarise,
    weight_curve,
)
from .worth import effective_size, information_size

__all__ = [
    "ArmComparison",
    "ArmDifference",
    "ArmTotals",
    "CompleteRows",
    "DensityCurves",
    "Forecast",
    "GroupIntervals",
    "GroupRanks",
    "GroupScore",
    "GroupSpread",
    "JamesSteinFit",
    "Observations",
    "Pooling",
    "PosteriorPath",
    "PosteriorSummary",
    "Predictive",
    "PriorDoubt",
    "PriorSensitivity",
    "SamplePlan",
    "Shrinkage",
    "Surprise",
    "WeightCurve",
    "arm_difference",
    "arm_posteriors",
    "arm_totals",
    "bayes_actions",
    "compare_arms",
    "complete_rows",
    "density_curves",
    "difference_cdf",
    "effective_size",
    "forecast",
    "group_intervals",
    "group_spread",
    "information_gain",
    "information_size",
    "james_stein_groups",
    "james_stein_obstacle",
    "least_risk",
    "observations",
    "plan_sample",
    "pool_counts",
    "pool_means",
    "pool_rates",
    "posterior_path",
    "preset_prior",
    "prior_doubt",
    "prior_from_quantiles",
    "prior_sensitivity",
    "rank_groups",
    "robust_prior",
    "score_groups",
    "shrink",
    "summarise",
    "surprise",
    "weight_curve",
]
