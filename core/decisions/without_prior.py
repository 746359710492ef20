"""The choices that need no prior: minimax and minimax regret."""

from dataclasses import dataclass

from ..results import Tabular
from ..types import Floats
from .problem import TIE, DecisionTable


@dataclass(frozen=True, eq=False)
class CautiousChoices(
    Tabular,
    columns=["worst_values", "worst_regrets"],
    index="table.actions",
    shown=["minimax", "minimax_regret", "worst_values", "worst_regrets"],
):
    """The best actions by their worst case, without data and without tossing a coin.

    Attributes
    ----------
    table : DecisionTable
        The problem.
    minimax, minimax_regret : tuple of str
        The actions with the least worst loss, and with the least worst regret. Several may tie.
    worst_values : array
        Each action's greatest loss or, in a table of payoffs, its least payoff.
    worst_regrets : array
        Each action's greatest regret.
    """

    table: DecisionTable
    minimax: tuple[str, ...]
    minimax_regret: tuple[str, ...]
    worst_values: Floats
    worst_regrets: Floats


def cautious_choices(table: DecisionTable) -> CautiousChoices:
    """The minimax and minimax-regret actions, which need no prior.

    Minimax minimises max_θ L(θ, a); for payoffs it is called maximin. Minimax regret does the same
    to the regret, L(θ, a) − min_b L(θ, b). `minimax_decision` also allows data and randomising.

    Parameters
    ----------
    table : DecisionTable
        Its prior is not used.

    Returns
    -------
    CautiousChoices

    References
    ----------
    Savage (1951), The theory of statistical decision, JASA 46.

    Examples
    --------
    >>> table = DecisionTable(payoffs=[[-70, 0], [200, 0]], actions=["drill", "sell"])
    >>> choices = cautious_choices(table)
    >>> choices.minimax, choices.minimax_regret
    (('sell',), ('drill',))
    """
    losses, regrets = table.losses.max(axis=0), table.regrets.max(axis=0)
    minimax, minimax_regret = _least(table, losses), _least(table, regrets)
    return CautiousChoices(table, minimax, minimax_regret, table.as_entered(losses), regrets)


def _least(table: DecisionTable, scores: Floats) -> tuple[str, ...]:
    bar = scores.min() + TIE * abs(scores.min())
    return tuple(name for name, score in zip(table.actions, scores, strict=True) if score <= bar)
