"""GloVe's epochs: a diagonal of tiles at a time, on threads or on Dask."""

import math
from collections.abc import Iterator
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ..._core.random import derive_seed
from ..._core.runner import Handle
from ...text.counting.shards import Counts
from ..base import require_contexts
from .descent import Solver, descend
from .parameters import Given, Side, copy_block, join_blocks, pull_block, start_block
from .tiles import Loss, Tile, choose_cuts, cut_stripe
from .visits import Draws, Unobserved, make_draws, visit_runs

#: The count that an unobserved cell is trained towards.
PSEUDO_COUNT = 0.35
#: In a matrix with fewer cells, every epoch visits every cell.
VISIT_ALL_BELOW = 100_000
#: The share of AdaGrad's learning rate that is left at the end.
FINAL_RATE = 0.1


class Penalty(NamedTuple):
    """½ Σ strength · |vector − anchor|² on each side; the anchor is 0 for most words."""

    regularization: float
    anchors: Given
    anchor_strength: float


class _Rows(NamedTuple):
    """What the tiles of one group of rows need for their unobserved cells."""

    draws: Draws
    targets: np.ndarray
    weights: np.ndarray


class Trainer:
    """Holds the tiles of a matrix, and the blocks that are fitted to them."""

    def __init__(self, counts: Counts, loss: Loss, negative: float, seed: int) -> None:
        self.runner = runner = counts.runner
        self.seed = seed
        self.n_groups, n_pieces = choose_cuts(counts)
        n_groups, self.groups = self.n_groups, counts.deal_words(self.n_groups)
        rows = [group[piece::n_pieces] for group in self.groups for piece in range(n_pieces)]
        seeds = [derive_seed(seed, "stripe", number) for number in range(len(rows))]
        stripes = counts.map_rows(cut_stripe, rows, rows, seeds, repeat(n_groups), repeat(loss))
        parts = runner.keep([h for stripe in stripes for h in runner.split(stripe, n_groups + 1)])
        #: ``pieces[p, s, q]`` is what stripe s of group p adds to tile (p, q).
        self.pieces = np.fromiter(parts, object).reshape(n_groups, n_pieces, n_groups + 1)
        margins = runner.fetch(list(self.pieces[..., -1].flat), "Counting")
        self.row_totals = np.empty(counts.n_words)
        self.row_totals[np.concatenate(rows)] = np.concatenate([m.row_totals for m in margins])
        self.column_totals = np.sum([margin.column_totals for margin in margins], axis=0)
        require_contexts(self.row_totals)
        self.n_cells = sum(margin.n_cells for margin in margins)
        self.mean_weight = sum(margin.total_weight for margin in margins) / self.n_cells
        if not self.mean_weight > 1e-12:
            raise ValueError("Every cell has a weight of about 0. Lower x_max, p_max or alpha.")
        # Light cells are visited less often, and the others no more than once an epoch.
        self.weight_floor = min(1, 2.5 * self.mean_weight) * (self.n_cells >= VISIT_ALL_BELOW)
        self._plan_unobserved(loss, negative)

    @property
    def noise_level(self) -> float:
        """About the largest singular value that chance alone gives the weighted errors.

        A penalty of this order removes the directions that fit only noise. With a handful of cells
        for each word there is no telling signal from noise, and it is 0.
        """
        cells_per_word = self.n_cells / np.count_nonzero(self.row_totals)
        return self.mean_weight * max(0.0, math.sqrt(cells_per_word) - 2)

    def enough_epochs(self, least: int) -> int:
        """Return `least`, or more for a matrix so small that they cost next to nothing."""
        work = self.visits + 10 * len(self.row_totals)  # The penalty's step is paid by the word.
        return int(np.clip(round(20_000_000 / work), least, 100))

    def _visit_share(self, weight: float) -> float:
        return min(1, weight / self.weight_floor) if self.weight_floor else 1

    def _plan_unobserved(self, loss: Loss, negative: float) -> None:
        row_masses, column_masses = (
            totals**0.75 / (totals**0.75).sum() for totals in (self.row_totals, self.column_totals)
        )
        divisors = self.row_totals if loss.probabilities else np.ones(len(row_masses))
        targets = np.log(PSEUDO_COUNT / np.where(divisors > 0, divisors, 1)).astype(np.float32)
        weights = loss.weights(targets)
        share = self._visit_share(float((row_masses * weights).sum()))
        weights /= np.float32(share or 1)
        masses = [
            [side[rows].sum() for rows in self.groups] for side in (row_masses, column_masses)
        ]
        # The kernel has four steps under way, which overshoot together if they share a word.
        sharing = self.n_groups * (np.sum(row_masses**2) + np.sum(column_masses**2))
        self.caution = 1 + 4 * min(float(sharing), 2)
        #: The expected number of draws in each tile.
        self.draws = negative * self.n_cells * share * np.outer(masses[0], masses[1])
        self.visits = self.n_cells * self._visit_share(self.mean_weight) + self.draws.sum()
        self.rows = [
            self.runner.share(_Rows(make_draws(row_masses[rows]), targets[rows], weights[rows]))
            for rows in self.groups
        ]
        self.columns = [self.runner.share(make_draws(column_masses[rows])) for rows in self.groups]

    def start(self, n_components: int, given: tuple[Given, Given], adagrad: bool) -> None:
        """Set the parameters of the words and of the contexts to `given`, or to random values."""
        self.n_components = n_components
        # Plain SGD divides by the root of a sum that stays at 1.
        least_squares = 0.1 * max(self.weight_floor, self.mean_weight) ** 2 if adagrad else 1
        self.blocks = [
            self.runner.map(
                start_block,
                [totals[rows] > 0 for rows in self.groups],
                self._by_group(given[side]),
                [derive_seed(self.seed, "start", side, group) for group in range(self.n_groups)],
                repeat(n_components),
                repeat(least_squares),
            )
            for side, totals in enumerate((self.row_totals, self.column_totals))
        ]

    def _by_group(self, given: Given) -> list[Handle]:
        groups = range(self.n_groups)
        return [self.runner.share(given.of_group(group, self.n_groups)) for group in groups]

    def epochs(self, n_epochs: int, solver: Solver, penalty: Penalty) -> Iterator[float]:
        """Train, and yield each epoch's mean loss per observed cell."""
        runner, n_groups = self.runner, self.n_groups
        # A word that has no cells has nothing to weigh against the penalty.
        strengths = penalty.regularization * (self.row_totals + self.column_totals > 0)
        strengths[penalty.anchors.rows] = penalty.anchor_strength
        pulls = [runner.share(strengths[rows]) for rows in self.groups]
        anchors = self._by_group(penalty.anchors)
        for epoch in range(n_epochs):
            losses = []
            for shift in range(n_groups):
                done = solver.adagrad * (epoch * n_groups + shift) / (n_epochs * n_groups)
                rate = solver.learning_rate * (1 - (1 - FINAL_RATE) * done)
                losses += self._diagonal(
                    epoch, shift, solver._replace(learning_rate=rate, caution=self.caution)
                )
            blocks = self.blocks[0] + self.blocks[1]
            if solver.adagrad or strengths.any():
                blocks = runner.map(
                    pull_block, blocks, pulls * 2, anchors * 2, repeat(rate), repeat(runner.local)
                )
            kept = runner.keep(blocks + losses)
            self.blocks = [kept[:n_groups], kept[n_groups : 2 * n_groups]]
            yield math.fsum(runner.fetch(kept[2 * n_groups :])) / self.n_cells

    def _diagonal(self, epoch: int, shift: int, solver: Solver) -> list[Handle]:
        n_groups, (words, contexts) = self.n_groups, self.blocks
        places = [(p, (p + shift) % n_groups) for p in range(n_groups)]
        seeds = [derive_seed(self.seed, "tile", epoch, *place) for place in places]
        results = self.runner.map(
            _train_tile,
            words,
            [contexts[q] for _, q in places],
            self.rows,
            [self.columns[q] for _, q in places],
            # Rounded up or down at random, so that a tile's expected draws may be less than one.
            [int(self.draws[at] + seed / 2**63) for at, seed in zip(places, seeds, strict=True)],
            seeds,
            repeat((epoch, self.weight_floor, solver, self.runner.local)),
            *zip(*(self.pieces[p, :, q] for p, q in places), strict=True),
            pinned=True,
        )
        losses = []
        for (p, q), result in zip(places, self.runner.keep(results), strict=True):
            words[p], contexts[q], loss = self.runner.split(result, 3)
            losses.append(loss)
        return losses

    def finish(self) -> tuple[Side, Side]:
        """Return the parameters of the words and of the contexts."""
        del self.pieces
        words, contexts = (
            join_blocks(self.runner.fetch(b), self.n_components) for b in self.blocks
        )
        return words, contexts


def _train_tile(
    words: np.ndarray,
    contexts: np.ndarray,
    rows: _Rows,
    columns: Draws,
    n_draws: int,
    seed: int,
    settings: tuple[int, float, Solver, bool],
    *pieces: Tile,
) -> tuple[np.ndarray, np.ndarray, float]:
    epoch, weight_floor, solver, in_place = settings
    if not in_place:  # Dask may run a task again, after losing a worker.
        words, contexts = copy_block(words), copy_block(contexts)
    loss = 0.0
    for number, piece in enumerate(pieces):
        share = (n_draws + number) // len(pieces)
        unobserved = Unobserved(share, rows.draws, columns, rows.targets, rows.weights)
        for visits in visit_runs(piece, unobserved, weight_floor, epoch, derive_seed(seed, number)):
            loss += descend(visits, words, contexts, solver)
    return words, contexts, loss
