"""Rules and their risk: comparison, admissibility and minimax."""

from .averaging import DiscretePrior, PosteriorMeanRule, bayes_risk
from .certificates import Minimax, closed_form_minimax, minimax
from .comparison import Duel, RuleComparison, compare_rules, duels
from .frequentist import bias_and_variance, risk
from .games.play import DensityPrior
from .rules import (
    MLE,
    BayesRule,
    BestUnbiased,
    Constant,
    InterpolatedRule,
    LinearRule,
    Rule,
    TableRule,
)
from .stein import SteinRisk, stein_by_dimension, stein_by_norm, stein_risk
from .theorems import Verdict, admissibility
from .views import (
    BayesLimit,
    RiskTerms,
    RuleGraph,
    bayes_limit,
    judge_rules,
    minimax_against_mle,
    risk_relative_to_mle,
    risk_terms,
    rule_graph,
    variance_and_squared_bias,
)

__all__ = [
    "MLE",
    "BayesLimit",
    "BayesRule",
    "BestUnbiased",
    "Constant",
    "DensityPrior",
    "DiscretePrior",
    "Duel",
    "InterpolatedRule",
    "LinearRule",
    "Minimax",
    "PosteriorMeanRule",
    "RiskTerms",
    "Rule",
    "RuleComparison",
    "RuleGraph",
    "SteinRisk",
    "TableRule",
    "Verdict",
    "admissibility",
    "bayes_limit",
    "bayes_risk",
    "bias_and_variance",
    "closed_form_minimax",
    "compare_rules",
    "duels",
    "judge_rules",
    "minimax",
    "minimax_against_mle",
    "risk",
    "risk_relative_to_mle",
    "risk_terms",
    "rule_graph",
    "stein_by_dimension",
    "stein_by_norm",
    "stein_risk",
    "variance_and_squared_bias",
]
