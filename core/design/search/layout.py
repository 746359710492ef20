"""What surrounds the search: centre points, replicates, whole plots and the order of the runs."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...checks import count
from ...errors import InputError
from ...types import Floats, Ints
from ..matrices import covariance_root, squared_norms
from ..study.factors import CategoricalFactor
from ..study.study import Study
from .criteria import Objective


def requested_runs(
    study: Study, sizes: Sequence[float], exact: bool, centre_points: int, replicates: int
) -> tuple[Floats, Floats]:
    """The coded centre points, and the number of replicates in each block."""
    wanted = {"centre_points": centre_points, "replicates": replicates}
    for field, number in wanted.items():
        if count(field, number) and (study.hard or not exact or not study.repeats):
            cause = "these need whole runs in a fully random order, with repeats allowed"
            raise InputError(field, cause)
    blocks = len(sizes)
    repeated = np.array(even_shares(int(replicates), blocks)[::-1], dtype=float)
    if (np.array(even_shares(int(centre_points), blocks)) + repeated >= sizes).any():
        cause = "the centre points and replicates count among the runs, and leave none to choose"
        raise InputError("runs", cause)
    return _centre_points(study, int(centre_points)), repeated


def runs_by_block(study: Study, points: Floats) -> Ints:
    return np.bincount(_blocks(study, points), minlength=len(study.new_blocks))


def with_replicates(study: Study, objective: Objective, listed: Floats, repeated: Floats) -> Floats:
    """Add `repeated[b]` runs to block b, each a copy of the run that helps the criterion most."""
    for block in np.repeat(np.arange(len(repeated)), repeated.astype(int)):
        rows = study.terms.regressors(listed) / study.noise_sd
        root = covariance_root(np.vstack([study.known, rows]), study.names, "model")
        softness = abs(objective.tangent(root, 1.0).value) / 100 + 1e-300
        loading = objective.tangent(root, softness).loading
        gains = squared_norms(rows @ root @ loading) / (1 + squared_norms(rows @ root))
        chosen = np.where(_blocks(study, listed) == block, gains, -np.inf).argmax()
        listed = np.vstack([listed, listed[chosen]])
    return listed


def whole_plot_sizes(study: Study, sizes: Sequence[float]) -> list[int]:
    """The runs in each whole plot, block after block.

    By default a plot has about four runs, but there are two more plots than terms that stay fixed
    within them, so that their variance can be estimated.
    """
    runs = int(sum(sizes))
    easy = np.delete(study.plain.parts, study.hard, axis=1)
    fixed = int((~easy.any(axis=1)).sum()) + len(sizes) - 1
    if len(study.known):
        fixed = 0  # the prior or the runs made already tell something of those terms
    usual = min(max(min(max(fixed + 2, runs // 4), runs // 2), fixed, len(sizes)), runs)
    plots = usual if study.whole_plots is None else study.whole_plots
    plots = count("whole_plots", plots, len(sizes), runs)
    shares = np.ones(len(sizes), dtype=np.int64)
    for _ in range(plots - len(sizes)):
        shares[np.argmax(np.array(sizes) / shares)] += 1
    pairs = zip(sizes, shares.tolist(), strict=True)
    return [size for block, share in pairs for size in even_shares(int(block), share)]


def randomised_sheet(
    study: Study, listed: Floats, plots: Ints | None, seed: int, skipped: int
) -> dict[str, list[Any]]:
    """Blocks come in turn. Whole plots are shuffled within them, and runs within those."""
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(listed))
    if plots is not None:
        order = order[np.argsort(rng.permutation(plots.max() + 1)[plots[order]], kind="stable")]
    order = order[np.argsort(_blocks(study, listed[order]), kind="stable")]
    first = len(study.made_points) + skipped + 1
    sheet: dict[str, list[Any]] = {"run": list(range(first, first + len(listed)))}
    columns = study.decode(listed[order])
    if "block" in columns:
        sheet["block"] = columns.pop("block")
    if plots is not None:
        # The numbers go on from those of the runs made, and never reuse one of them.
        made = study.made.get("whole_plot", ()) if study.made is not None else ()
        numbers = [int(float(label)) for label in made if str(label).removesuffix(".0").isdecimal()]
        earlier = max([*numbers, 0 if study.made_plots is None else study.made_plots.max() + 1])
        starts = np.append(True, np.diff(plots[order]) != 0)
        sheet["whole_plot"] = (earlier + np.cumsum(starts)).tolist()
    return sheet | columns


def even_shares(total: int, parts: int) -> list[int]:
    return [total // parts + (part < total % parts) for part in range(parts)]


def _blocks(study: Study, points: Floats) -> Ints:
    """Each run's block, counted from the first new one."""
    if not study.blocked:
        return np.zeros(len(points), dtype=np.int64)
    return points[:, -1].astype(np.int64) - study.new_blocks[0]


def _centre_points(study: Study, number: int) -> Floats:
    """Runs at the centre, shared evenly among the blocks and the levels of the categories."""
    factors = study.plain.factors
    if not number:
        return np.zeros((0, len(study.terms.factors)))
    categories = {i: f for i, f in enumerate(factors) if isinstance(f, CategoricalFactor)}
    numeric = [index for index in range(len(factors)) if index not in categories]
    if not (np.abs(study.centre[numeric]) < 1).any():
        cause = "no factor has a middle setting. Give one as a range, such as 150 to 200"
        raise InputError("centre_points", cause)
    choices = itertools.product(*(range(len(f.levels)) for f in categories.values()))
    levels = list(itertools.islice(choices, 500))
    centres = np.tile(study.centre, (len(levels), 1))
    centres[:, list(categories)] = levels
    allowed = centres[study.region.allows(centres)] if study.candidates is None else centres[:0]
    points = np.resize(allowed if len(allowed) else study.centre, (number, len(factors)))
    if not study.blocked:
        return points
    blocks = np.repeat(study.new_blocks, even_shares(number, len(study.new_blocks)))
    return np.column_stack([points, blocks])
