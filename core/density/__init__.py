"""Kernel density estimation: the estimator, its bandwidth, and its errors on known densities."""

from .accuracy import (
    BestBandwidths,
    ErrorRates,
    IntegratedError,
    PointError,
    best_bandwidths,
    error_rates,
    mise,
    point_error,
)
from .bandwidths import (
    SELECTORS,
    Bandwidth,
    SelectorScores,
    all_bandwidths,
    bandwidth,
    other_tools,
    selector_scores,
)
from .estimate import DensityEstimate, kde
from .histograms import Histogram, bin_width, histogram, value_bars
from .kernels import KERNELS, equivalent_h
from .mixtures import MARRON_WAND, NormalMixture, marron_wand
from .repeats import (
    RepeatedEstimates,
    RepeatedSamples,
    SelectorTrial,
    repeated_estimates,
    repeated_samples,
    selector_trials,
)
from .sample import GroupedSamples, Sample, prepare_groups, prepare_sample
from .terms import Bumps, PointTerms, observation_bumps, point_terms
from .uncertainty import DensityBand, SizerMap, density_band, sizer_map

__all__ = [
    "KERNELS",
    "MARRON_WAND",
    "SELECTORS",
    "Bandwidth",
    "BestBandwidths",
    "Bumps",
    "DensityBand",
    "DensityEstimate",
    "ErrorRates",
    "GroupedSamples",
    "Histogram",
    "IntegratedError",
    "NormalMixture",
    "PointError",
    "PointTerms",
    "RepeatedEstimates",
    "RepeatedSamples",
    "Sample",
    "SelectorScores",
    "SelectorTrial",
    "SizerMap",
    "all_bandwidths",
    "bandwidth",
    "best_bandwidths",
    "bin_width",
    "density_band",
    "equivalent_h",
    "error_rates",
    "histogram",
    "kde",
    "marron_wand",
    "mise",
    "observation_bumps",
    "other_tools",
    "point_error",
    "point_terms",
    "prepare_groups",
    "prepare_sample",
    "repeated_estimates",
    "repeated_samples",
    "selector_scores",
    "selector_trials",
    "sizer_map",
    "value_bars",
]
