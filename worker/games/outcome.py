"""What happened in a round, as the payout event tells it."""

import msgspec


class Outcome(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """The card row by row (0 is the free cell), the balls as drawn, and the completed lines."""

    card: list[int] | None = None
    balls: list[int]
    lines: list[int] | None = None

    @property
    def count(self) -> int:
        """What the paytable is indexed by: the number of completed lines."""
        return len(self.lines or ())
