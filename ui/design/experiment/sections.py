"""The diagnostics of a design, on the page that plans one and on the page that scores one."""

from core import compare_criteria, term_power
from core.design import AliasMap, ScoredDesign, design_space_fractions, simulate_design
from ui.design.experiment import figures, working
from ui.design.experiment.plane import choose_plane
from ui.design.losses.figures import running_mean
from ui.design.losses.working import quadratic_answer
from ui.parts.text import num
from ui.shell import Page


def plot_runs(page: Page, design: ScoredDesign) -> None:
    """The runs in two factors of the visitor's choice."""
    study, factors = design.study, design.study.terms.factors
    plane = choose_plane(page, study, factors, study.components or range(len(factors)), "plot")
    page.figure(figures.runs_plot(design, plane))


def diagnostic_sections(page: Page, design: ScoredDesign, aliases: AliasMap, exact: bool) -> None:
    @page.section("terms", "Standard errors, power, aliases and information gain")
    def _() -> None:
        with page.row():
            label = "Coefficient to detect, in noise sds"
            effect = page.number("effect", label, 1, high=1e6, positive=True, step=0.25)
            level = page.number("level", "Significance level", 0.05, 1e-6, 0.5, step=0.01)
        size = effect * design.study.noise_sd
        power = page.run("power", term_power, design, size, level, show=[""])
        page.table(working.terms_table(design, power))
        page.note(working.power_note(design))
        page.say(working.gain_sentence(design))
        if aliases.omitted:
            page.table(working.alias_table(aliases))
            page.figure(figures.aliases(aliases))
            cut = "" if aliases.complete else " Only the first such terms are shown."
            page.note(
                "If a term that was left out is real, each estimate is off by its coefficient "
                f"times the bias shown.{cut}"
            )

    @page.section("prediction", "Prediction variance over the region")
    def _() -> None:
        shares, variances = page.run("fractions", design_space_fractions, design)
        average, worst = design.values["I"], design.values["G"]
        where = "at the candidate settings" if design.study.region.listed else "that a search found"
        page.say(
            f"The variance of a predicted mean averages **{num(average)}** (I). The worst {where} "
            f"is **{num(worst)}** (G)."
        )
        page.figure(figures.design_space(shares, variances, average))

    @page.section("criteria", "Efficiency under the other criteria")
    def _() -> None:
        busy = "Finding the best design under each criterion"
        found = page.run(
            "efficiencies", compare_criteria, design, exact=exact, busy=busy, show=["relative"]
        )
        page.table(working.efficiency_table(found))
        page.note("Each column is measured against the best design in the table.")

    @page.section("loss", "The loss behind each criterion, checked by simulation")
    def _() -> None:
        page.table(working.criteria_table(design.values))
        shown = ["quadratic.formula", "quadratic.mean"]
        check = page.run("check", simulate_design, design, show=shown)
        page.say(quadratic_answer(check))
        page.figure(running_mean(check.quadratic, "quadratic loss", "tr(ΛΣₑ)"))
