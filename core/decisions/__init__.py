"""Decision problems with finitely many states, actions and outcomes."""

from .admissible import AdmissibleRules, RiskSet, admissible_rules, risk_set
from .bayes import BayesDecision, ExperimentRanking, bayes_decision, rank_experiments
from .minimax import MinimaxDecision, minimax_decision
from .problem import DecisionTable, LikelihoodTable
from .sensitivity import (
    DecisionSensitivity,
    Leeway,
    ValuesByPrior,
    decision_sensitivity,
    prior_leeway,
    values_by_prior,
)
from .sheets.consequences import decision_table_from
from .sheets.experiments import experiments_from
from .without_prior import CautiousChoices, cautious_choices

__all__ = [
    "AdmissibleRules",
    "BayesDecision",
    "CautiousChoices",
    "DecisionSensitivity",
    "DecisionTable",
    "ExperimentRanking",
    "Leeway",
    "LikelihoodTable",
    "MinimaxDecision",
    "RiskSet",
    "ValuesByPrior",
    "admissible_rules",
    "bayes_decision",
    "cautious_choices",
    "decision_sensitivity",
    "decision_table_from",
    "experiments_from",
    "minimax_decision",
    "prior_leeway",
    "rank_experiments",
    "risk_set",
    "values_by_prior",
]
