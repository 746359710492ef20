"""Decision problems with finitely many states, actions and outcomes."""

from .admissible import AdmissibleRules, RiskSet, admissible_rules, risk_set
from .bayes import BayesDecision, ExperimentRanking, bayes_decision, rank_experiments
from .game import MinimaxDecision, minimax_decision
from .problem import DecisionTable, LikelihoodTable
from .sheets import decision_table_from, experiments_from

__all__ = [
    "AdmissibleRules",
    "BayesDecision",
    "DecisionTable",
    "ExperimentRanking",
    "LikelihoodTable",
    "MinimaxDecision",
    "RiskSet",
    "admissible_rules",
    "bayes_decision",
    "decision_table_from",
    "experiments_from",
    "minimax_decision",
    "rank_experiments",
    "risk_set",
]
