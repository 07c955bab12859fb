"""What happened in a round, as the payout event tells it."""

import msgspec


class Outcome(msgspec.Struct, frozen=True, gc=False, omit_defaults=True, kw_only=True):
    """The balls as drawn. Bingo adds its card, row by row (0 is the free cell), and the completed
    lines. Keno adds its hits: the picks that were drawn, in ascending order. A hall's ticket has
    its cards, each a list of rows.
    """

    card: list[int] | None = None
    balls: list[int]
    lines: list[int] | None = None
    hits: list[int] | None = None
    cards: list[list[list[int]]] | None = None

    @property
    def count(self) -> int:
        """What the paytable is indexed by: the number of completed lines, or of hits.

        A hall has no paytable, and this is the number of cards.
        """
        return len(self.lines or self.hits or self.cards or ())
