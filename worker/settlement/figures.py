"""The old import path of names that live in `worker.rtp`."""

from worker.rtp.figures import Figures, Rtp

__all__ = ["Figures", "Rtp"]
