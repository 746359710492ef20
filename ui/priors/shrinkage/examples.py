"""The worked examples of the shrinkage page."""

from ui.shell import Example

_SEVEN = {"successes": "7", "n": "20"}
_CONFLICT = {"successes": "13", "n": "20", "prior_mean": "0.15", "prior_strength": "40"}
_COIN = {"successes": "437", "n": "980", "prior_mean": "0.5", "prior_strength": "2"}
_THREE = {"model": "normal", "data.source": "paste", "data.text": "9\n10\n11", "mass": "0.99"}
_OUTLIER = {"model": "normal", "sd_is": "known", "mean": "6", "prior_form": "student"}
_LIFETIMES = "months,failed\n0.3,1\n1.6,1\n2,0\n0.2,1\n2,0\n0.5,1\n2,0"

EXAMPLES = {
    "eighteen": Example("18 of 20, prior Beta(2, 3)", {}),
    "seven_of_twenty": Example("7 of 20, prior Beta(2, 3)", _SEVEN),
    "quantiles": Example("90% sure between 0.1 and 0.4", _SEVEN | {"prior_form": "quantiles"}),
    "robust": Example("A robust prior, contradicted", _CONFLICT | {"mix_weight": "0.2"}),
    "no_successes": Example(
        "No successes yet, Jeffreys prior", {"successes": "0", "n": "20", "prior_form": "jeffreys"}
    ),
    "in_order": Example("Trial by trial", {"data.source": "paste", "open": "sequence"}),
    "three_coins": Example("Which of three coins?", _SEVEN | {"prior_form": "discrete"}),
    "bayes_factor": Example("Is it a half? 437 of 980", _COIN | {"open": "hypothesis"}),
    "counts": Example("14 events in 5 weeks (made up)", {"model": "poisson"}),
    "measurements": Example(
        "Four measurements, known sd (made up)", {"model": "normal", "sd_is": "known"}
    ),
    "unknown_sd": Example("Three measurements, unknown sd", _THREE),
    "cauchy": Example(
        "A Cauchy prior gives way",
        _OUTLIER | {"prior_second": "Normal(1, 0.5)", "open": "second"},
    ),
    "waiting": Example("Five waiting times (made up)", {"model": "exponential"}),
    "censored": Example(
        "Censored lifetimes (made up)",
        {"model": "exponential", "data.source": "paste", "data.text": _LIFETIMES},
    ),
}
