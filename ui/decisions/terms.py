"""A problem in the visitor's own terms: losses or payoffs, their unit, and plans in words."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from core import DecisionTable, LikelihoodTable
from core.types import Numbers
from ui.parts.text import literal, num

SHOWN = 6  # items in a list, and terms in a sum
_CURRENCY = re.compile(r"([A-Z]{0,2}[$€£¥₹])([kKmMbB]n?)?")


@dataclass(frozen=True)
class Terms:
    """`core` computes with losses. What is shown goes through here, and so follows the table."""

    table: DecisionTable
    unit: str

    @property
    def noun(self) -> str:
        return self.either("loss", "payoff")

    @property
    def best(self) -> str:
        return self.either("least", "greatest")

    @property
    def risk(self) -> str:
        """What an expected loss in one state is called."""
        return self.either("risk", "expected payoff")

    @property
    def minimax(self) -> str:
        return self.either("minimax", "maximin")

    def either(self, for_losses: str, for_payoffs: str) -> str:
        return for_payoffs if self.table.maximise else for_losses

    def value(self, losses: Numbers) -> Numbers:
        return self.table.as_entered(losses)

    def titled(self, title: str) -> str:
        """The title of an axis or a column of amounts."""
        title = title[:1].upper() + title[1:]
        return f"{title} ({self.unit})" if self.unit else title

    def plain(self, amount: float) -> str:
        """Such as "−$70,000", "$70k" or "12 days"."""
        if currency := _CURRENCY.fullmatch(self.unit):
            sign = "−" if amount < 0 else ""
            return f"{sign}{currency[1]}{num(abs(amount))}{currency[2] or ''}"
        return f"{num(amount)} {self.unit}".strip()

    def amount(self, amount: float) -> str:
        """The same for prose, where the unit is the visitor's text."""
        return literal(self.plain(amount)) if self.unit else num(amount)

    def expected(self, loss: float) -> str:
        """An expected loss for prose, as a loss or a payoff."""
        return self.amount(self.value(loss))


def quoted(name: str) -> str:
    return literal(name, 30)


def some(parts: Iterable[str], joint: str, most: int = SHOWN) -> str:
    listed = list(parts)
    return joint.join(listed if len(listed) <= most else [*listed[:most], "…"])


def rule_text(
    table: DecisionTable,
    experiment: LikelihoodTable,
    choices: Sequence[int],
    quote: Callable[[str], str] = quoted,
) -> str:
    """Such as "choose treat if pos; wait if neg". Outcomes that cannot happen are left out."""
    outcomes: dict[int, list[str]] = {}
    chances = table.prior @ experiment.likelihood
    for outcome, choice, chance in zip(experiment.outcomes, choices, chances, strict=True):
        if chance > 0:
            outcomes.setdefault(choice, []).append(quote(outcome))
    if len(outcomes) > 1:
        cases = (f"{quote(table.actions[a])} if {some(o, ' or ', 3)}" for a, o in outcomes.items())
        return f"choose {some(cases, '; ', 4)}"
    only = f"choose {quote(table.actions[next(iter(outcomes))])}"
    return f"{only} whatever it shows" if len(choices) > 1 else only
