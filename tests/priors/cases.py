"""The reference figures for priors, and the model and prior that a case describes."""

import json
from pathlib import Path

from core import Beta, Gamma, Normal, NormalModel
from core.probability import MODELS

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())


def model_and_prior(case):
    if case["family"] == "normal":
        return NormalModel(case["n"], case["sigma"]), Normal(case.get("mu0", 0), case["tau"])
    family = Beta if case["family"] == "binomial" else Gamma
    return MODELS[case["family"]](case["n"]), family(case["a"], case["b"])
