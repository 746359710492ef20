"""The answers and the working of the page on the losses behind the criteria."""

from core.design import LossCheck, SimulatedRisk
from ui.parts.blocks import Step
from ui.parts.text import near, num


def quadratic_answer(check: LossCheck) -> str:
    risk = check.quadratic
    return (
        "Under quadratic loss the Bayes risk is the A criterion, **tr(ΛΣₑ) = "
        f"{num(risk.formula)}**. {_simulated(risk)}"
    )


def ball_answer(check: LossCheck) -> str:
    return (
        f"The estimate lands within ε = {num(check.radii[5], 3)} of the truth with probability "
        f"about **{num(check.ball_formula[5], 3)}** by the formula, and "
        f"{num(check.ball_share[5], 3)} in simulation. As ε shrinks, only the determinant "
        "matters: that is the D criterion."
    )


def log_answer(risk: SimulatedRisk) -> str:
    return (
        f"Under the log score the Bayes risk is **{num(risk.formula)}**, minus the expected "
        f"information gain in nats. {_simulated(risk)}"
    )


def steps(check: LossCheck) -> list[Step]:
    size, score = len(check.covariance), check.log_score
    return [
        Step(
            "Score an experiment by its Bayes risk",
            "BED(e) is minus the expected utility of experiment e. If the utility is minus the "
            "posterior expected loss of the Bayes action, BED(e) is the Bayes risk of e's Bayes "
            "rule.",
        ),
        Step(
            "Condition on the data",
            "The coefficients are θ ~ N(μ₀, Σ₀), and the data y ~ N(Aₑθ, Σ). Dropping Σ⁻¹ is right "
            "only for Σ = I. With Σ₀⁻¹ = 0 this is classical design.",
            [
                "Σₑ = (AₑᵀΣ⁻¹Aₑ + Σ₀⁻¹)⁻¹,   μ = Σₑ(AₑᵀΣ⁻¹y + Σ₀⁻¹μ₀)",
                f"diagonal of Σₑ: {', '.join(map(num, check.covariance.diagonal()))}",
            ],
        ),
        Step(
            "Quadratic loss gives A",
            "Under (θ − a)ᵀΛ(θ − a) the posterior mean is a Bayes action, and the only one if Λ is "
            "positive definite. Λ = ccᵀ gives c, and the region's mean of ffᵀ gives I. The worst "
            "unit c gives E, and the worst f in the region G.",
            [f"Bayes risk = tr(ΛΣₑ) = {num(check.quadratic.formula)}"],
        ),
        Step(
            "A small ball gives D",
            "Lose 1 unless the estimate lies in a Λ-ball of radius ε about the truth, with Λ "
            f"positive definite. Here d = {size}. The determinant's exponent is −1/2, not −d/2.",
            [
                "P(inside) ≈ εᵈ det(Λ^½ΣₑΛ^½)^(−1/2) / (2^(d/2) Γ(d/2 + 1))",
                f"ln det(Λ^½ΣₑΛ^½) = {num(check.log_determinant)}",
            ],
        ),
        Step(
            "The log score gives the information gain",
            "If the action is a whole distribution a and the loss is −log(da/dπ)(θ), the Bayes "
            "rule reports the posterior. Its Bayes risk is minus the mean of KL(posterior ‖ "
            "prior).",
            [f"gain = ½ log det(Σ₀Σₑ⁻¹) = {num(-score.formula) if score else '∞, with no prior'}"],
        ),
        Step(
            "Mind the model",
            "For a posterior that is not Gaussian, these criteria are approximations.",
        ),
    ]


def _simulated(risk: SimulatedRisk) -> str:
    mean = f"{near(risk.mean, risk.error)} ± {num(risk.error, 2)}"
    return f"The mean loss in {num(risk.draws[-1])} simulated experiments is {mean}."
