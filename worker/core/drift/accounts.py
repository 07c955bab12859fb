"""One key's accounts, as `budget` describes them, advanced a block of rounds at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from worker.core.drift.arrays import Floats, Indices
from worker.core.drift.budget import PER_ROUND
from worker.core.drift.states import RUNG, State, has_rung, load, ratio_of, store

_FEW_ROWS = 128


class Ring(NamedTuple):
    round: int
    evidence: dict[str, Any]


@dataclass(frozen=True)
class Accounts:
    share: float
    summaries: Sequence[str]
    """An alarm's summary for each fault."""
    figures: Sequence[str] = ()
    block: int = 64
    discreet: bool = False
    """Whether to fire only at a block's end and show no ratio, so as to give no round away."""
    earlier_figures: int = 0
    """How many figures release 0.2.0 stored after the accounts."""

    def advance(
        self, state: State, key: str, scores: Floats, rows: Indices, per_round: float = PER_ROUND
    ) -> Ring | None:
        """Adds the rounds to the key's accounts, and returns a `Ring` if its alarm fires.

        `scores[rows]` holds, for each round, the faults' log ratios and then the figures.
        """
        if has_rung(state, key) or not len(rows):
            return None
        faults = len(self.summaries)
        values = self._load(state, key)
        seen = int(values[1])
        held = values[2 : 2 + faults] if seen else np.full(faults, -np.inf)
        recent = values[2 + faults :]

        # Blocks go by the key's own count, so the accounts do not depend on the batching.
        starts = np.arange(-(seen % self.block), len(rows), self.block)
        ends = np.minimum(starts + self.block, len(rows))
        sums = self._block_sums(scores, rows, starts)
        after = np.cumsum(sums[:, :faults], axis=0)
        # A block opens with its first round's deposit and the arrears of the block before.
        deposit = math.log(per_round * self.share / faults)
        deposits = np.where(starts + seen > 0, deposit + math.log(self.block), deposit)
        deposits[starts < 0] = -np.inf
        paid_in = deposits[:, None] - (after - sums[:, :faults])
        paid_in[0] = np.logaddexp(paid_in[0], held)
        accounts = after + np.logaddexp.accumulate(paid_in, axis=0)
        totals = np.exp(np.minimum(accounts, 1)).sum(axis=1)

        ringing = totals >= 1
        if self.discreet:
            ringing &= ends - starts == self.block
        last = int(ringing.argmax()) if ringing.any() else len(starts) - 1
        if self.figures:
            # The figures are those of the climb to the alarm, which honest rounds before it would
            # dilute. It starts at the last block that opened less than halfway, in logarithms.
            opening = np.append(np.exp(held).sum(), totals[:last])
            quiet = np.flatnonzero((opening < math.sqrt(per_round)) & (starts[: last + 1] >= 0))
            first = quiet[-1] if len(quiet) else 0
            if len(quiet):
                recent[:] = 0
            recent[0] += ends[last] - max(starts[first], 0)
            recent[1:] += sums[first : last + 1, faults:].sum(axis=0)
        seen += int(ends[last])

        if ringing[last]:
            state[key] = RUNG
            evidence: dict[str, Any] = {"summary": f"{self.summaries[accounts[last].argmax()]}."}
            if not self.discreet:
                evidence["rounds_watched"] = seen
                evidence["recent_rounds"] = int(recent[0])
                evidence.update(zip(self.figures, recent[1:].round(2).tolist(), strict=True))
            return Ring(int(ends[last]) - 1, evidence)
        values[0] = 0 if self.discreet else ratio_of(math.log(max(totals[last], 1e-300)))
        values[1] = seen
        values[2 : 2 + faults] = accounts[last]
        store(state, key, values)
        return None

    def _load(self, state: State, key: str) -> Floats:
        """Reads the ratio, the rounds seen, the accounts, and any recent rounds and figures."""
        head = 2 + len(self.summaries)
        values = load(state, key, head + (1 + len(self.figures) if self.figures else 0))
        if not values[1]:
            values[:head] = load(state, key, head + self.earlier_figures)[:head]
        return values

    def _block_sums(self, scores: Floats, rows: Indices, starts: Indices) -> Floats:
        if len(scores) > _FEW_ROWS:
            return np.add.reduceat(scores[rows], np.maximum(starts, 0), axis=0)
        blocks = np.repeat(np.arange(len(starts)) * len(scores), self.block)
        cells = blocks[-starts[0] :][: len(rows)] + rows
        counts = np.bincount(cells, minlength=len(starts) * len(scores))
        return counts.reshape(len(starts), -1).astype(np.float64) @ scores
