"""The models, priors and losses of the reference figures."""

import json
from pathlib import Path

from core import (
    AbsoluteLoss,
    Beta,
    BinomialModel,
    ExponentialModel,
    Gamma,
    InverseGamma,
    LinexLoss,
    LogitSquaredLoss,
    LogSquaredLoss,
    Normal,
    NormalModel,
    Pareto,
    PoissonModel,
    QuantileLoss,
    SquaredLoss,
    UniformModel,
    VarianceModel,
    ZeroOneLoss,
)

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())
MODELS = {
    "binomial": (BinomialModel(20), Beta(2, 3)),
    "poisson": (PoissonModel(5), Gamma(2, 1)),
    "normal": (NormalModel(4, 2), Normal(1, 0.5)),
    "exponential": (ExponentialModel(5), Gamma(3, 2)),
}
EVERY_MODEL = MODELS | {
    "uniform": (UniformModel(5), Pareto(6, 1)),
    "variance": (VarianceModel(8), InverseGamma(6, 5)),
}
LOSSES = {
    "squared": SquaredLoss(),
    "absolute": AbsoluteLoss(),
    "zero_one": ZeroOneLoss(0.1),
    "linex_p1": LinexLoss(1),
    "linex_m1": LinexLoss(-1),
    "quantile": QuantileLoss(0.8),
    "log": LogSquaredLoss(),
    "logit": LogitSquaredLoss(),
}
PAIRS = [
    (model, loss)
    for model in MODELS
    for loss in LOSSES
    if (loss != "logit" or model == "binomial") and (loss, model) != ("log", "normal")
]
