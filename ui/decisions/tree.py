"""The decision tree, rolled back, with the best path marked."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from core.decisions import BayesDecision, CautiousChoices, ExperimentRanking
from core.types import Floats
from ui.decisions.terms import Terms
from ui.parts import theme
from ui.parts.figure import Figure, label
from ui.parts.text import num

Kind = Literal["decision", "chance", "end"]
ROWS_AT_A_GLANCE, ROWS_IN_FULL, ROW_PIXELS = 13, 120, 30
_MARKERS = {
    "decision": ("square", theme.OPTIMAL, 11),
    "chance": ("circle", theme.DATA, 11),
    "end": ("triangle-left", theme.GREY, 9),
}
_LONGEST_NAME = 14


@dataclass(frozen=True)
class Node:
    """A node, with the `name` and any `chance` of the branch that leads to it.

    `loss` is the rolled-back value, with any test's cost. A node may be drawn without its children.
    `kept` says whether rolling back keeps the branch, as it does all those of a chance node.
    """

    name: str
    kind: Kind
    loss: float | None
    chance: float | None = None
    kept: bool = True
    children: Sequence["Node"] = ()

    @property
    def rows(self) -> int:
        return sum(child.rows for child in self.children) or 1

    @property
    def depth(self) -> int:
        return max((1 + child.depth for child in self.children), default=0)


@dataclass(frozen=True)
class Detail:
    """How much of the tree is drawn.

    Attributes
    ----------
    branches : int
        The most that leave one node.
    other_tests : bool
        Whether the outcomes of the tests that are not in view are drawn.
    states : str
        After which actions the states are drawn: "all", "best" or "none".
    """

    branches: int
    other_tests: bool
    states: Literal["all", "best", "none"]


# From the most to the least. The first that fits is used.
_DETAILS = (
    Detail(30, True, "all"),
    Detail(12, False, "all"),
    Detail(12, False, "best"),
    Detail(12, False, "none"),
    Detail(4, False, "none"),
    Detail(3, False, "none"),
    Detail(2, False, "none"),
)


def _branches(scores: Floats, most: int, build: Callable[[int], Node]) -> list[Node]:
    """The branches with the least scores, in their own order, and one for all the rest."""
    if len(scores) <= most + 1:
        return [build(index) for index in range(len(scores))]
    shown = np.sort(np.argsort(scores, kind="stable")[:most]).tolist()
    return [*map(build, shown), Node(f"{len(scores) - most} more", "end", None, kept=False)]


def _actions(bayes: BayesDecision, outcome: int, detail: Detail) -> list[Node]:
    table, cost = bayes.table, bayes.experiment.cost
    posterior, losses = bayes.posteriors[outcome], bayes.expected_losses[outcome]

    def action(index: int) -> Node:
        def state(row: int) -> Node:
            return Node(table.states[row], "end", table.losses[row, index] + cost, posterior[row])

        best = index == bayes.choices[outcome]
        node = Node(table.actions[index], "chance", losses[index] + cost, kept=best)
        if not np.ptp(table.losses[:, index]):
            return replace(node, kind="end")
        if detail.states == "all" or (best and detail.states == "best"):
            return replace(node, children=_branches(-posterior, detail.branches, state))
        return node

    scores = np.where(np.arange(len(losses)) == bayes.choices[outcome], -np.inf, losses)
    return _branches(scores, detail.branches, action)


def _outcomes(bayes: BayesDecision, detail: Detail) -> list[Node]:
    possible = np.flatnonzero(bayes.marginal).tolist()

    def outcome(index: int) -> Node:
        at = possible[index]
        loss = bayes.expected_losses[at].min() + bayes.experiment.cost
        name, actions = bayes.experiment.outcomes[at], _actions(bayes, at, detail)
        return Node(name, "decision", loss, bayes.marginal[at], children=actions)

    return _branches(-bayes.marginal[possible], detail.branches, outcome)


def _bayes_tree(ranking: ExperimentRanking, in_view: int, detail: Detail) -> Node:
    def option(index: int) -> Node:
        bayes, best = ranking.decisions[index], index == ranking.best
        if index == 0:
            opened = (
                detail if in_view == 0 or detail.other_tests else replace(detail, states="none")
            )
            return Node("act now", "decision", bayes.total, None, best, _actions(bayes, 0, opened))
        outcomes = _outcomes(bayes, detail) if detail.other_tests or index == in_view else []
        return Node(bayes.experiment.name, "chance", bayes.total, None, best, outcomes)

    if len(ranking.decisions) == 1:
        return replace(option(0), name="")
    scores = np.array([each.total for each in ranking.decisions])
    scores[[ranking.best, in_view]] = -np.inf
    options = _branches(scores, detail.branches, option)
    return Node("", "decision", ranking.decisions[ranking.best].total, children=options)


def _cautious_tree(choices: CautiousChoices, detail: Detail) -> Node:
    table, worst = choices.table, choices.table.losses.max(axis=0)

    def action(index: int) -> Node:
        name, losses = table.actions[index], table.losses[:, index]

        def state(row: int) -> Node:
            return Node(table.states[row], "end", losses[row], kept=losses[row] == worst[index])

        best = name in choices.minimax
        opened = detail.states == "all" or (best and detail.states == "best")
        states = _branches(-losses, detail.branches, state) if opened else []
        return Node(name, "chance", worst[index], None, best, states)

    return Node("", "decision", worst.min(), children=_branches(worst, detail.branches, action))


def _fitting(build: Callable[[Detail], Node], in_full: bool, most_cells: int) -> Node:
    """The most detailed tree that has few enough rows."""
    most = ROWS_IN_FULL if in_full else ROWS_AT_A_GLANCE
    # Building the fullest trees of a large problem would take longer than solving it.
    details = _DETAILS if most_cells <= 2_000 else _DETAILS[3:]
    for detail in details:
        if (root := build(detail)).rows <= most:
            break
    return root


def bayes_tree(ranking: ExperimentRanking, in_view: int, terms: Terms, in_full: bool) -> Figure:
    cells = sum(each.marginal.size for each in ranking.decisions) * terms.table.losses.size
    root = _fitting(lambda detail: _bayes_tree(ranking, in_view, detail), in_full, cells)
    title = "The whole decision tree" if in_full else "The decision tree, rolled back"
    if any(each.experiment.cost for each in ranking.decisions):
        title += ", with any test's cost"
    return _drawn(root, terms, title, f"expected {terms.noun}")


def cautious_tree(choices: CautiousChoices, terms: Terms) -> Figure:
    root = _fitting(lambda detail: _cautious_tree(choices, detail), False, terms.table.losses.size)
    return _drawn(
        root, terms, "The decision tree, rolled back by worst cases", f"worst {terms.noun}"
    )


@dataclass(frozen=True)
class _Placed:
    node: Node
    column: int
    row: float
    parent_row: float
    on_best_path: bool


def _placed(node: Node, column: int, top: int, parent_row: float, best: bool) -> Iterator[_Placed]:
    """Each leaf has a row to itself, and a node stands in the middle of its leaves."""
    row, best = top + (node.rows - 1) / 2, best and node.kept
    yield _Placed(node, column, row, parent_row, best)
    for child in node.children:
        yield from _placed(child, column + 1, top, row, best)
        top += child.rows


def _drawn(root: Node, terms: Terms, title: str, measure: str) -> Figure:
    places = list(_placed(root, 0, 0, 0, True))
    figure = Figure(
        title,
        terms.titled(f"under each branch: {measure}"),
        "",
        height=max(240, 80 + ROW_PIXELS * root.rows),
        revision=f"{root.rows} {root.depth}",
    )
    for name, best in ("Best path", True), ("Not taken", False):
        branches = [each for each in places[1:] if each.on_best_path == best]
        x = np.array([[b.column - 1, b.column - 0.88, b.column, np.nan] for b in branches]).ravel()
        y = np.array([[b.parent_row, b.row, b.row, np.nan] for b in branches]).ravel()
        colour, width = (theme.BAYES, 3) if best else (theme.GREY, 1)
        figure.line(x, y, name, colour, width=width, hoverinfo="skip")
    for kind, (symbol, colour, size) in _MARKERS.items():
        nodes = [each for each in places if each.node.kind == kind]
        hover = {"hovertext": [_hover(each.node, terms) for each in nodes], "hoverinfo": "text"}
        columns, rows = [each.column for each in nodes], [each.row for each in nodes]
        entry = None if kind == "end" else kind.capitalize()
        figure.points(columns, rows, entry, colour, symbol=symbol, size=size, **hover)
    _label(figure, places, terms)
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False, "fixedrange": True}
    figure.x_axis(range=[-0.08, root.depth + 0.06], **bare)
    figure.y_axis(range=[root.rows - 0.25, -0.65], **bare)
    figure.layout["margin"] = {"l": 4, "r": 4, "b": 24}
    figure.layout["hovermode"] = "closest"
    return figure


def _label(figure: Figure, places: Sequence[_Placed], terms: Terms) -> None:
    """Each branch's name and probability above it, and its value below."""
    branches = places[1:]
    names = [_branch_name(each.node) for each in branches]
    values = ["" if b.node.loss is None else num(terms.value(b.node.loss)) for b in branches]
    x = [each.column - 0.012 * places[0].node.depth - 0.01 for each in branches]
    for texts, position, clearance in (names, "top left", -0.02), (values, "bottom left", 0.12):
        y = [each.row + clearance for each in branches]
        shown = [
            f"<b>{label(text)}</b>"
            if each.on_best_path and each.node.chance is None
            else label(text)
            for text, each in zip(texts, branches, strict=True)
        ]
        style = {"textposition": position, "textfont": {"size": 11}, "hoverinfo": "skip"}
        figure.trace("scatter", None, x=x, y=y, text=shown, mode="text", **style)


def _branch_name(node: Node) -> str:
    room = _LONGEST_NAME if node.chance is None else _LONGEST_NAME - 5
    name = node.name if len(node.name) <= room else f"{node.name[: room - 1]}…"
    return name if node.chance is None else f"{name} {num(node.chance, 2)}"


def _hover(node: Node, terms: Terms) -> str:
    parts = [node.name[:80] or "Start"]
    if node.chance is not None:
        parts.append(f"probability {num(node.chance)}")
    if node.loss is not None:
        parts.append(terms.plain(terms.value(node.loss)))
    return label(", ".join(parts))
