"""A seeded catalogue of curves with exact areas, on which the default interval is calibrated.

Every area is a closed form. A peak is at least a quarter of a gap wide (its sd or half-width), so
that it does not fall wholly between two nodes; nothing else is left out.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import erf

SCHEDULES = [
    [0, 1, 2, 4, 8, 24],
    [0, 0.5, 1, 2, 4, 8, 24],
    [0, 0.5, 1, 2, 4, 8, 12, 24],
    [0, 0.25, 0.5, 1, 2, 4, 8, 12, 24],
    [0, 0.25, 0.5, 1, 2, 4, 8, 12, 24, 48],
    [0, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 24],
    [0, 0.25, 0.5, 1, 1.5, 2, 3, 4, 6, 8, 12, 24, 36, 48],
    [0, 0.25, 0.5, 0.75, 1, 1.5, 2, 2.5, 3, 4, 6, 8, 10, 12, 16, 24, 36, 48, 72],
]
SIZES = [6, 7, 9, 12, 17, 25, 33, 65]
# How the values are disturbed, and what the fit is told: nothing, the sd, or to estimate it.
NOISES = ["none", "known", "estimated", "proportional"]


@dataclass(frozen=True)
class Case:
    nodes: np.ndarray
    values: np.ndarray
    area: float
    noise_sd: float | None


def log_uniform(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def exponentials(t, sizes, rates):
    sizes, rates = np.array(sizes), np.array(rates)
    area = sizes / rates @ (np.exp(-rates * t[0]) - np.exp(-rates * t[-1]))
    return t, np.maximum(np.exp(-np.outer(t, rates)) @ sizes, 0), area


def unit_nodes(rng):
    """Even nodes on [0, 1] or, one time in three, nodes moved by up to 0.4 of a gap."""
    n = rng.choice(SIZES)
    t = np.linspace(0, 1, n)
    if rng.random() < 1 / 3:
        t[1:-1] += rng.uniform(-0.4, 0.4, n - 2) / (n - 1)
    return t


def oral(rng):
    """First-order absorption into one compartment or two."""
    t = np.array(SCHEDULES[rng.integers(len(SCHEDULES))], dtype=float)
    out = log_uniform(rng, 0.05, 0.4)
    into = max(log_uniform(rng, 0.5, 3), 1.5 * out)
    fast = rng.choice([0, rng.uniform(0.3, 2)])
    return exponentials(t, [1, fast, -1 - fast], [out, math.sqrt(out * into), into])


def intravenous(rng):
    """A bolus into one compartment or two."""
    t = np.array(SCHEDULES[rng.integers(len(SCHEDULES))], dtype=float)
    fast = rng.choice([0, rng.uniform(0.5, 5)])
    return exponentials(t, [1, fast], [log_uniform(rng, 0.05, 0.4), log_uniform(rng, 0.7, 4)])


def decay(rng):
    t, rate, floor = unit_nodes(rng), log_uniform(rng, 1, 30), rng.choice([0, rng.random()])
    if rng.random() < 0.6:
        return t, floor + np.exp(-rate * t), floor - math.expm1(-rate) / rate
    return t, floor + 1 / (1 + rate * t), floor + math.log1p(rate) / rate


def peak(rng):
    t, centre = unit_nodes(rng), rng.uniform(0.15, 0.85)
    gap = np.diff(t)[np.searchsorted(t, centre) - 1]
    width = max(log_uniform(rng, 0.02, 0.2), gap / 4)
    z = (t - centre) / width
    if rng.random() < 0.5:
        return t, 1 / (1 + z**2), width * np.ptp(np.arctan(z))
    return t, np.exp(-(z**2) / 2), width * math.sqrt(math.pi / 2) * np.ptp(erf(z / math.sqrt(2)))


def power(rng):
    t, a = unit_nodes(rng), log_uniform(rng, 0.1, 3)
    return t, (t if rng.random() < 0.7 else 1 - t) ** a, 1 / (1 + a)


def cusp(rng):
    t, at, a = unit_nodes(rng), rng.uniform(0.1, 0.9), rng.choice([0.5, 1, rng.uniform(0.25, 1)])
    return t, np.abs(t - at) ** a, (at ** (1 + a) + (1 - at) ** (1 + a)) / (1 + a)


def step(rng):
    t, at, slope = unit_nodes(rng), rng.uniform(0.1, 0.9), rng.choice([0, rng.normal()])
    wave = rng.choice([0, rng.normal() / 2])
    values = (t > at) + slope * t + wave * np.sin(3 * t)
    return t, values, 1 - at + slope / 2 + wave * (1 - math.cos(3)) / 3


def smooth(rng):
    t, kind = unit_nodes(rng), rng.integers(3)
    if kind == 0:
        speed, phase = rng.uniform(1, 8), rng.uniform(0, 2 * math.pi)
        return t, np.sin(speed * t + phase), (math.cos(phase) - math.cos(speed + phase)) / speed
    if kind == 1:
        curve = np.polynomial.Polynomial(rng.normal(size=rng.integers(3, 7)))
        return t, curve(t), curve.integ()(1)
    z = (rate := rng.uniform(2, 10)) * (t - rng.uniform(0.2, 0.8))
    return t, 1 / (1 + np.exp(-z)), np.ptp(np.logaddexp(0, z)) / rate


FAMILIES = {f.__name__: f for f in (oral, intravenous, decay, peak, power, cusp, step, smooth)}


def case(family, noise, seed):
    """Noise is 0.5% to 5% of the curve's range or, if proportional, 2% to 15% of each value."""
    rng = np.random.default_rng([seed, list(FAMILIES).index(family)])
    nodes, values, area = FAMILIES[family](rng)
    draws = rng.standard_normal(len(nodes))
    if noise == "none":
        return Case(nodes, values, area, 0.0)
    if noise == "proportional":
        return Case(nodes, values * (1 + log_uniform(rng, 0.02, 0.15) * draws), area, None)
    sd = np.ptp(values) * log_uniform(rng, 0.005, 0.05)
    return Case(nodes, values + sd * draws, area, sd if noise == "known" else None)
