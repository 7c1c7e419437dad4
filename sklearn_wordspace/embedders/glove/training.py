"""GloVe's epochs: a diagonal of tiles at a time, on threads or on Dask."""

import math
from collections.abc import Iterator
from functools import partial
from itertools import chain, starmap, zip_longest
from operator import call
from typing import NamedTuple

import numpy as np

from ..._core.random import derive_seed
from ..._core.runner import Handle
from ..._core.threads import spans, thread_count, thread_map
from ...text.counting.context_counts import ContextCounts, deal_words
from ..base import require_contexts
from . import tuning
from .descent import Solver, descend
from .parameters import Given, Side, copy_block, join_blocks, pull_block, start_block
from .plan import Plan
from .tiles import Loss, Stripe, Tile, choose_cuts, cut_stripe
from .visits import Draws, Unobserved, make_draws, visit_runs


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


class _Pass(NamedTuple):
    """What the tiles of one diagonal have in common."""

    epoch: int
    weight_floor: float
    solver: Solver
    #: Dask may run a task again after losing a worker, so there a task must leave its inputs alone.
    in_place: bool


class _Trained(NamedTuple):
    """The two blocks of a tile after a pass over it, and the loss that the pass met."""

    words: np.ndarray
    contexts: np.ndarray
    loss: float


class Trainer:
    """Holds the tiles of a matrix, and the blocks that are fitted to them."""

    def __init__(
        self,
        counts: ContextCounts,
        loss: Loss,
        negative: float,
        seed: int,
        plan: Plan,
    ) -> None:
        self.runner, self.seed, self.plan = counts.runner, seed, plan
        self.n_groups, n_stripes = choose_cuts(counts)
        #: The groups of the rows, and those of the columns.
        self.groups = [deal_words(length, self.n_groups) for length in counts.shape]
        rows = [group[stripe::n_stripes] for group in self.groups[0] for stripe in range(n_stripes)]
        stripes = self._cut(counts, rows, loss)
        #: ``tiles[p][q]`` lists the pieces of tile (p, q), one from each stripe of group p.
        self.tiles: list[list[list[Handle[Tile]]]] = [
            [[stripe.pieces[q] for stripe in stripes[span]] for q in range(self.n_groups)]
            for span in spans(len(stripes), n_stripes)
        ]
        margins = self.runner.fetch([stripe.margins for stripe in stripes], "Counting")
        self.row_totals = np.empty(counts.shape[0])
        self.row_totals[np.concatenate(rows)] = np.concatenate([m.row_totals for m in margins])
        self.column_totals = np.sum([margin.column_totals for margin in margins], axis=0)
        require_contexts(self.row_totals)
        self.n_cells = sum(margin.n_cells for margin in margins)
        self.mean_weight = sum(margin.total_weight for margin in margins) / self.n_cells
        if not self.mean_weight > 1e-12:
            raise ValueError("Every cell has a weight of about 0. Lower x_max, p_max or alpha.")
        # Light cells are visited less often, and the others no more than once an epoch.
        floor = min(1, tuning.FLOOR_FACTOR * self.mean_weight)
        self.weight_floor = floor * (self.n_cells >= tuning.VISIT_ALL_BELOW)
        self._plan_unobserved(loss, negative, plan.pseudo_count)

    def _cut(self, counts: ContextCounts, stripes: list[np.ndarray], loss: Loss) -> list[Stripe]:
        """Count and cut the stripes, and return a handle to each piece and margin of each."""
        runner, cut = self.runner, partial(cut_stripe, n_groups=self.n_groups, loss=loss)
        tasks = [
            (rows, partial(cut, rows=rows, seed=derive_seed(self.seed, "stripe", number)))
            for number, rows in enumerate(stripes)
        ]
        parts = (runner.fields(stripe, Stripe) for stripe in counts.run_stripes(tasks))
        return runner.keep(
            [Stripe(runner.split(pieces, self.n_groups), margins) for pieces, margins in parts]
        )

    @property
    def noise_level(self) -> float:
        """About the largest singular value that chance alone gives the weighted errors.

        A penalty of this order removes the directions that fit only noise. With a handful of cells
        for each word there is no telling signal from noise, and it is 0.
        """
        cells_per_word = self.n_cells / np.count_nonzero(self.row_totals)
        return self.mean_weight * max(0.0, math.sqrt(cells_per_word) - tuning.NOISE_OFFSET)

    def enough_epochs(self) -> int:
        """Return the plan's least, or for a small matrix as many as make its visits."""
        plan, work = self.plan, self.visits + tuning.VISITS_PER_WORD * len(self.row_totals)
        return int(np.clip(round(plan.visits / work), plan.least_epochs, plan.most_epochs))

    def _visit_share(self, weight: float) -> float:
        return min(1, weight / self.weight_floor) if self.weight_floor else 1

    def _plan_unobserved(self, loss: Loss, negative: float, pseudo_count: float) -> None:
        powers = [totals**tuning.DRAW_POWER for totals in (self.row_totals, self.column_totals)]
        row_masses, column_masses = (side / side.sum() for side in powers)
        divisors = self.row_totals if loss.probabilities else np.ones(len(row_masses))
        targets = np.log(pseudo_count / np.where(divisors > 0, divisors, 1)).astype(np.float32)
        weights = loss.weights(targets)
        share = self._visit_share(float((row_masses * weights).sum()))
        weights /= np.float32(share or 1)
        masses = [
            [side[rows].sum() for rows in groups]
            for side, groups in zip((row_masses, column_masses), self.groups, strict=True)
        ]
        # The kernel has four steps under way, which overshoot together if they share a word.
        sharing = self.n_groups * (np.sum(row_masses**2) + np.sum(column_masses**2))
        self.caution = 1 + 4 * min(float(sharing), 2)
        #: The expected number of draws in each tile.
        self.draws = negative * self.n_cells * share * np.outer(masses[0], masses[1])
        self.visits = self.n_cells * self._visit_share(self.mean_weight) + self.draws.sum()
        self.rows = [
            self.runner.share(_Rows(make_draws(row_masses[rows]), targets[rows], weights[rows]))
            for rows in self.groups[0]
        ]
        self.columns = [
            self.runner.share(make_draws(column_masses[rows])) for rows in self.groups[1]
        ]

    def start(self, n_components: int, given: tuple[Given, Given], adagrad: bool) -> None:
        """Set the parameters of the words and of the contexts to `given`, or to random values."""
        self.n_components = n_components
        # Plain SGD divides by the root of a sum that stays at 1.
        typical = max(self.weight_floor, self.mean_weight)
        least_squares = tuning.START_SQUARES * typical**2 if adagrad else 1
        self.words, self.contexts = (
            self.runner.run(
                partial(
                    start_block,
                    active=totals[rows] > 0,
                    given=self.runner.share(given[side].of_group(group, self.n_groups)),
                    seed=derive_seed(self.seed, "start", side, group),
                    n_components=n_components,
                    least_squares=least_squares,
                )
                for group, rows in enumerate(self.groups[side])
            )
            for side, totals in enumerate((self.row_totals, self.column_totals))
        )

    def epochs(self, n_epochs: int, solver: Solver, penalty: Penalty) -> Iterator[float]:
        """Train, and yield each epoch's mean loss per observed cell."""
        runner, n_groups = self.runner, self.n_groups
        pulls, given = [], penalty.anchors
        anchors = 2 * [runner.share(given.of_group(p, n_groups)) for p in range(n_groups)]
        for totals, groups in zip((self.row_totals, self.column_totals), self.groups, strict=True):
            # A word that has no cells has nothing to weigh against the penalty.
            strengths = penalty.regularization * (totals > 0)
            strengths[given.rows] = penalty.anchor_strength
            pulls += [runner.share(strengths[rows]) for rows in groups]
        for epoch in range(n_epochs):
            passes = []
            for shift in range(n_groups):
                done = solver.adagrad * (epoch * n_groups + shift) / (n_epochs * n_groups)
                rate = solver.learning_rate * (1 - (1 - tuning.FINAL_RATE) * done)
                faded = solver._replace(learning_rate=rate, caution=self.caution)
                passes.append(_Pass(epoch, self.weight_floor, faded, runner.local))
            losses = self._epoch(passes)
            blocks = self.words + self.contexts
            if solver.adagrad or penalty.regularization or penalty.anchor_strength:
                blocks = runner.run(
                    partial(pull_block, block, pull, anchor, rate, in_place=runner.local)
                    for block, pull, anchor in zip(blocks, pulls, anchors, strict=True)
                )
            blocks, losses = runner.keep((blocks, losses))
            self.words, self.contexts = blocks[:n_groups], blocks[n_groups:]
            yield math.fsum(runner.fetch(losses)) / self.n_cells

    def _epoch(self, passes: list[_Pass]) -> list[Handle[float]]:
        """Train on each diagonal in turn, and return the tiles' losses."""
        runner, n_groups = self.runner, self.n_groups
        diagonals = [
            [(p, (p + shift) % n_groups, this_pass) for p in range(n_groups)]
            for shift, this_pass in enumerate(passes)
        ]
        if runner.local and thread_count(runner.n_jobs) < n_groups - 1:
            # So many tiles in a row share no block, so no thread need wait for a diagonal's end.
            calls = starmap(self._call, chain(*diagonals))
            return [tile.loss for tile in thread_map(call, calls, runner.n_jobs, n_groups - 1)]
        losses = []
        for diagonal in diagonals:
            results = runner.keep(runner.run(starmap(self._call, diagonal), pinned=True))
            for (p, q, _), result in zip(diagonal, results, strict=True):
                self.words[p], self.contexts[q], loss = runner.fields(result, _Trained)
                losses.append(loss)
        return losses

    def _call(self, p: int, q: int, this_pass: _Pass) -> partial[_Trained]:
        seed = derive_seed(self.seed, "tile", this_pass.epoch, p, q)
        return partial(
            _train_tile,
            pieces=self.tiles[p][q],
            words=self.words[p],
            contexts=self.contexts[q],
            rows=self.rows[p],
            columns=self.columns[q],
            # Rounded up or down at random, so that a tile's expected draws may be less than one.
            n_draws=int(self.draws[p, q] + seed / 2**63),
            seed=seed,
            this_pass=this_pass,
        )

    def finish(self) -> tuple[Side, Side]:
        """Return the parameters of the words and of the contexts, but not those of `order`."""
        del self.tiles
        heights = list(map(len, self.groups[0]))
        words = join_blocks(self.runner.fetch(self.words), self.n_components)
        del self.words
        blocks = zip(self.runner.fetch(self.contexts), heights, strict=True)
        return words, join_blocks([block[:height] for block, height in blocks], self.n_components)


def _train_tile(
    pieces: list[Tile],
    words: np.ndarray,
    contexts: np.ndarray,
    rows: _Rows,
    columns: Draws,
    n_draws: int,
    seed: int,
    this_pass: _Pass,
) -> _Trained:
    epoch, weight_floor, solver, in_place = this_pass
    if not in_place:
        words, contexts = copy_block(words), copy_block(contexts)
    runs = []
    for number, piece in enumerate(pieces):
        share = (n_draws + number) // len(pieces)
        unobserved = Unobserved(share, rows.draws, columns, rows.targets, rows.weights)
        runs.append(visit_runs(piece, unobserved, weight_floor, epoch, derive_seed(seed, number)))
    # The pieces take turns: each has only some rows, which would otherwise learn in bursts.
    turns = filter(None, chain.from_iterable(zip_longest(*runs)))
    loss = sum(descend(visits, words, contexts, solver) for visits in turns)
    return _Trained(words, contexts, loss)
