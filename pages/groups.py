"""What is each group's true level?"""

import core
from core.priors.group_views import PICKS
from ui.priors.groups import figures, working
from ui.priors.groups.inputs import groups_input
from ui.shell import Example, open_page

DRAWN = 24
METHODS = {"likelihood": "Marginal likelihood", "james_stein": "James-Stein"}

page = open_page("groups")
page.examples(
    {
        "batting": Example("Eighteen batters after 45 at-bats", {}),
        "james_stein": Example("The batters, by James-Stein", {"method": "james_stein"}),
        "no_spread": Example("No spread beyond chance", {"data.source": "paste"}),
        "faults": Example("Faults at eight sites (made up)", {"kind": "counts"}),
        "studies": Example("Seven studies (made up)", {"kind": "means"}),
    }
)
groups = groups_input(page)
kind, truth, rows = groups.kind, groups.truth, groups.rows
method = page.choice("method", "Shrink by", METHODS)
pick = page.choice("show", "Draw", PICKS) if len(groups.first) > DRAWN else "across"
mass = (
    page.slider("interval", "Probability in the intervals (%)", 95, 50, 99, limits=(1, 99.99)) / 100
)

pooled = page.run("pooled", kind.pool, groups.first, groups.second, show=["prior", "estimates"])
obstacle = core.priors.james_stein_obstacle(pooled)
stein = None
if method == "james_stein" or not obstacle:
    stein = page.run("stein", core.james_stein_groups, pooled, show=["factor"])
score = None
if truth is not None:
    score = page.run("score", core.priors.score_groups, pooled, truth, stein, show=[""])
chosen = stein if stein and method == "james_stein" else pooled
ranks = page.run("ranks", core.rank_groups, pooled.groups.raw, chosen.estimates)
drawn = page.run("drawn", core.priors.GroupRanks.pick, ranks, pick, DRAWN)
doubt = page.run("doubt", core.priors.prior_doubt, pooled)
intervals = page.run(
    "intervals", core.group_intervals, pooled, mass, drawn, doubt=doubt, show=["low", "high"]
)

view = working.GroupsView(
    kind.quantity,
    kind.labels,
    groups.first,
    groups.second,
    groups.names,
    pooled,
    chosen,
    ranks,
    truth,
)
page.answer(working.answer(view, score) + rows.phrase)
page.figure(figures.forest(view, drawn, intervals, f"{rows.identity} {pick}"))
page.working(lambda: working.steps(view, stein, obstacle, doubt))


@page.section("table", "Every group, with intervals and ranks")
def _() -> None:
    every = page.run(
        "every", core.group_intervals, pooled, mass, doubt=doubt, busy="Finding intervals"
    )
    page.table(working.table(view, every, stein))


@page.section("spread", "All the groups, before and after")
def _() -> None:
    spread = page.run("spread", core.priors.group_spread, pooled.groups.raw, chosen.estimates)
    page.figure(figures.spread(spread, kind.quantity))


@page.section("doubt", "How sure is the fitted prior?")
def _() -> None:
    page.say(working.doubt(pooled, doubt))
    page.figure(figures.doubt(pooled, doubt))
