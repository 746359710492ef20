"""Tabu search over exchanges of one run, with several chains in lock step.

Replacing a run x by y changes Σ by rank two, and the criterion by a formula in xᵀΣx, xᵀΣy, yᵀΣy
and the same forms of ΣΛΣ. These are kept for every run and option, in single precision where that
is safe, and updated after each move. Σ itself stays in double precision.
"""

from typing import Any

import numpy as np

from ...types import Floats, Ints
from ..matrices import squared_norms
from .criteria import WorstVariance
from .moves import Moves
from .problem import Problem

LEAST_RATIO = 1e-4  # of the determinants after and before a move
SIGNS = np.array([[-1.0], [1.0]])


def swap_gains(own: Floats, other: Floats, cross: Floats) -> Floats:
    """The criterion's fall under each exchange; for D, the determinant's relative rise.

    The first axis holds the forms of Σ and then, except for D, of ΣΛΣ.
    """
    keep = 1 - own[0]
    rise = other[0] * keep
    rise += np.square(cross[0])
    rise -= own[0]
    if len(own) == 1:
        return rise
    gain = other[1] * keep
    gain += 2 * cross[0] * cross[1]
    gain -= (1 + other[0]) * own[1]
    rise += 1
    gain /= np.maximum(rise, LEAST_RATIO)
    gain[rise < LEAST_RATIO] = -np.inf
    return gain


def greedy_starts(problem: Problem, moves: Moves, chains: int, rng: np.random.Generator) -> Ints:
    """Designs built run by run where the variance is high, with enough luck to differ."""
    rows, terms, lanes = problem.rows, problem.terms, np.arange(chains)
    settings = moves.settings(moves.points)
    start = np.linalg.inv(problem.base + 1e-7 * np.eye(terms))
    covariance = np.tile(start, (chains, 1, 1))
    variances = np.tile(np.einsum("ij,ij->i", rows @ start, rows), (chains, 1))
    luck = rng.uniform(0.5, 1, 2 * variances.size)
    slots = rng.permutation(np.repeat(np.arange(len(problem.sizes)), problem.sizes.astype(int)))
    chosen = np.empty((chains, len(slots)), dtype=np.int64)
    for run, (block, shift) in enumerate(
        zip(slots, rng.integers(variances.size, size=len(slots)), strict=True)
    ):
        appeal = variances * luck[shift : shift + variances.size].reshape(variances.shape)
        if len(problem.sizes) > 1:
            appeal[:, problem.blocks != block] = -np.inf
        chosen[:, run] = picked = appeal.argmax(axis=1)
        pull = (covariance @ rows[picked][:, :, None])[:, :, 0]
        pull /= np.sqrt(1 + np.abs(variances[lanes, picked]))[:, None]
        covariance -= pull[:, :, None] * pull[:, None]
        variances -= np.square(pull @ rows.T)
        if not problem.repeats:
            variances[settings == settings[picked][:, None]] = -np.inf
    return moves.points[chosen]


class Chains:
    """`guide` is the Λ, of unit trace, that ranks moves; None for D. E and G examine the best."""

    def __init__(
        self,
        problem: Problem,
        moves: Moves,
        guide: Floats | None,
        points: Ints,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.moves, self.guide, self.rng = problem, moves, guide, rng
        self.options = moves.options(points, rng)
        self.settings = moves.settings(self.options)
        chains, runs, _ = self.settings.shape
        self.lanes = np.arange(chains)
        self.time = 0
        self.tenures = np.minimum(5 + self.lanes % 4, 1 + runs)
        self.improved = np.zeros(chains, dtype=np.int64)
        self.shakes = 3 + self.lanes % 3 * min(runs // 4, 6)
        self.patience = self.shakes + (10 + runs if problem.terms <= 24 else 10 * runs)
        self.run_free = np.zeros((chains, runs), dtype=np.int64)
        self.left = np.full((chains, runs), -1)  # the setting that each run last came from
        self.return_free = np.zeros((chains, runs), dtype=np.int64)
        self.best_points, self.best_values = points.copy(), np.full(chains, np.inf)
        self.rows: Any = None
        self.scale = 1.0 if guide is None else problem.objective.value(np.eye(problem.terms))
        self.refresh()
        self._record()

    def refresh(self) -> None:
        """Recompute what the updates have let drift."""
        rows = self.moves.rows(self.options[:, :, 0])
        terms = self.problem.terms
        information = self.problem.base + rows.swapaxes(1, 2) @ rows
        self.covariance: Any = np.linalg.inv(information + 1e-13 * np.eye(terms))
        self.covariance = (self.covariance + self.covariance.swapaxes(1, 2)) / 2
        self.values = self.problem.objective.value(self.covariance)
        tame = np.abs(self.covariance).max() < 300 and np.abs(rows).max() > 1e-8
        kind = np.float32 if tame else np.float64
        if self.rows is None or self.rows.dtype != kind:
            self.rows = self.moves.rows(self.options).astype(kind)
        self.other, self.cross = self._forms(self.rows)
        self.clashes = self._clashes(self.settings)

    def advance(self, steps: int, shortlist: int = 0) -> None:
        for _ in range(steps):
            self._step(shortlist)
            if self.time % max(60, 2 * self.problem.terms) == 0:
                self.refresh()

    def leaders(self) -> Ints:
        """Each chain's best design, the best first."""
        return self.best_points[np.argsort(self.best_values)]

    def _step(self, shortlist: int) -> None:
        """Make each chain's best move that is not tabu, even if it is for the worse."""
        self.time += 1
        lanes = self.lanes
        gains = swap_gains(self.other[..., :1], self.other, self.cross)
        gains[self.clashes > 0] = -np.inf
        record = self._record_gains()
        barred = self.settings == np.where(self.return_free > self.time, self.left, -1)[..., None]
        barred |= (self.run_free > self.time)[..., None]
        if not shortlist:
            barred &= gains <= record.astype(gains.dtype)[:, None, None]
        gains[barred] = -np.inf
        gains = gains.reshape(len(lanes), -1)
        picked = self._examine(gains, shortlist) if shortlist else gains.argmax(axis=1)
        # A chain that has long found nothing better is shaken by a few random moves.
        shaken = (self.time - self.improved) % self.patience >= self.patience - self.shakes
        if shaken.any():
            picked[shaken] = self.rng.integers(gains.shape[1], size=shaken.sum())
        run, option = np.divmod(picked, self.moves.width)
        option[gains[lanes, picked] == -np.inf] = 0
        self._move(run, option)
        waits = self.rng.random((2, len(lanes))) * self.tenures
        self.run_free[lanes, run] = self.time + 2 + waits[0] / 2
        self.return_free[lanes, run] = self.time + 1 + self.tenures + waits[1]
        self._record()

    def _record_gains(self) -> Floats:
        """The gain with which each chain would beat its own best design."""
        if self.guide is None:
            return np.expm1(np.minimum(self.values - self.best_values, 50)) + 1e-4
        if isinstance(self.problem.objective, WorstVariance):
            return np.full(len(self.lanes), np.inf)
        return (self.values - self.best_values * (1 - 1e-4)) / self.scale

    def _examine(self, gains: Floats, count: int) -> Ints:
        assert isinstance(self.problem.objective, WorstVariance)
        lanes, count = self.lanes[:, None], min(count, gains.shape[1])
        short = np.argpartition(-gains, count - 1, axis=1)[:, :count]
        run, option = np.divmod(short, self.moves.width)
        covariance = self.covariance.astype(self.rows.dtype)
        new, old = self.rows[lanes, run, option], self.rows[lanes, run, 0]
        gained, lost, _ = _rank_two(new, old, new @ covariance, old @ covariance)
        values = self.problem.objective.after_swaps(covariance, gained, lost)
        values[gains[lanes, short] == -np.inf] = np.inf
        return short[self.lanes, values.argmin(axis=1)]

    def _move(self, run: Ints, option: Ints) -> None:
        lanes, moves = self.lanes, self.moves
        ends = self.options[lanes[:, None], run[:, None], option[:, None] * np.array([1, 0])]
        pair = moves.rows(ends)
        pulled = pair @ self.covariance
        gained, lost, ratio = _rank_two(pair[:, 0], pair[:, 1], pulled[:, 0], pulled[:, 1])
        change = np.concatenate([gained[:, None], lost[:, None]], axis=1)
        unsafe = (ratio <= LEAST_RATIO) | (squared_norms(lost) > 1e7 * (1 + squared_norms(gained)))
        if unsafe.any():
            change[unsafe], ratio[unsafe], ends[unsafe, 0] = 0, 1, ends[unsafe, 1]
        signed = change * SIGNS
        if self.guide is None:
            self.values = self.values - np.log(ratio)
            directions = change
        else:
            weighted = signed @ self.guide
            partner = weighted @ self.covariance + (weighted @ signed.swapaxes(1, 2)) @ change / 2
            directions = np.concatenate([change, partner], axis=1)
        self.covariance += change.swapaxes(1, 2) @ signed
        if isinstance(self.problem.objective, WorstVariance):
            self.values = self.problem.objective.value(self.covariance)
        elif self.guide is not None:
            self.values = self.covariance.reshape(len(lanes), -1) @ self.guide.ravel() * self.scale
        self._update_forms(directions.astype(self.rows.dtype))

        self.left[lanes, run] = before = self.settings[lanes, run, 0]
        self.options[lanes, run] = options = moves.options(ends[:, 0], self.rng)
        self.settings[lanes, run] = settings = moves.settings(options)
        self.rows[lanes, run] = rows = moves.rows(options).astype(self.rows.dtype)
        other, cross = self._forms(rows[:, None])
        self.other[:, lanes, run], self.cross[:, lanes, run] = other[:, :, 0], cross[:, :, 0]
        if not self.problem.repeats:
            self.clashes += self.settings == settings[:, :1, None]
            self.clashes -= self.settings == before[:, None, None]
        self.clashes[lanes, run] = self._clashes(settings[:, None])[:, 0]

    def _update_forms(self, directions: Floats) -> None:
        flat = self.rows.reshape(len(self.lanes), -1, self.problem.terms)
        along = (directions @ flat.swapaxes(1, 2)).swapaxes(0, 1)
        along = np.ascontiguousarray(along).reshape(-1, *self.settings.shape)
        own = np.repeat(along[..., :1], self.moves.width, axis=-1)
        self.other[0] += np.square(along[1]) - np.square(along[0])
        self.cross[0] += own[1] * along[1] - own[0] * along[0]
        if self.guide is not None:
            self.other[1] += 2 * (along[0] * along[2] + along[1] * along[3])
            self.cross[1] += np.einsum("i...,i...->...", own[:2], along[2:])
            self.cross[1] += np.einsum("i...,i...->...", own[2:], along[:2])

    def _forms(self, rows: Floats) -> tuple[Floats, Floats]:
        """yᵀΣy and xᵀΣy for each option y of each run x, and the same of ΣΛΣ."""
        # Run by run: a larger product would wake BLAS threads, which then spin against the search.
        pulled = rows @ self.covariance.astype(rows.dtype)[:, None]
        pairs = [(rows, pulled)]
        if self.guide is not None:
            pairs.append((pulled, pulled @ self.guide.astype(rows.dtype)))
        other = np.array([np.einsum("...i,...i->...", left, right) for left, right in pairs])
        cross = np.array([(left @ right[:, :, 0, :, None])[..., 0] for left, right in pairs])
        return other, cross

    def _clashes(self, settings: Ints) -> Any:
        """For each option, the runs that rule it out: its own or, without repeats, any."""
        if self.problem.repeats:
            return (settings == settings[..., :1]).astype(np.int16)
        taken = self.settings[:, None, None, :, 0]
        return (settings[..., None] == taken).sum(axis=-1, dtype=np.int16)

    def _record(self) -> None:
        better = self.values < self.best_values
        if better.any():
            rounding = 1e-7 * (1 if self.guide is None else self.values)
            self.improved[self.values < self.best_values - rounding] = self.time
            self.best_values[better] = self.values[better]
            self.best_points[better] = self.options[better, :, 0]


def _rank_two(
    new: Floats, old: Floats, new_pulled: Floats, old_pulled: Floats
) -> tuple[Floats, Floats, Floats]:
    """g and l with Σ′ = Σ − ggᵀ + llᵀ after an exchange, and det Σ / det Σ′."""
    grown = 1 + np.abs(np.einsum("...i,...i->...", new, new_pulled))
    gained = new_pulled / np.sqrt(grown)[..., None]
    lost = old_pulled - gained * np.einsum("...i,...i->...", old, gained)[..., None]
    ratio = np.maximum(grown * (1 - np.einsum("...i,...i->...", old, lost)), LEAST_RATIO)
    return gained, lost * np.sqrt(grown / ratio)[..., None], ratio
