"""The answer and the working of the shrinkage page."""

from core import Shrinkage
from ui.blocks import Step
from ui.text import near, num, percent


def answer(result: Shrinkage) -> str:
    law = result.posterior
    low, high = (near(end, law.sd) for end in result.interval)
    return (
        f"The estimate is **{near(law.mean, law.sd)}** ({percent(result.mass)} interval {low} to "
        f"{high}); the data carry {percent(result.weight)} of the weight."
    )


def steps(result: Shrinkage) -> list[Step]:
    w, prior = result.weight, result.prior
    average = f"{num(w)} × {num(result.mle)} + {num(1 - w)} × {num(prior.mean)}"
    return [
        Step(
            "Average the MLE and the prior mean",
            f"The prior is worth {num(result.prior_worth)} observations.",
            [f"{average} = {num(result.posterior.mean)}"],
        )
    ]
