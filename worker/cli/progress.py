"""Progress bars on stderr, one for each stage of a long command."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

from rich.progress import MofNCompleteColumn, Progress

from worker.cli.output import stderr
from worker.services.history.context import StartStage


@contextlib.contextmanager
def show_progress() -> Iterator[StartStage]:
    progress = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=stderr)

    def start_stage(name: str, total: int) -> Callable[[int], object]:
        for earlier in progress.tasks:  # fill earlier bars: empty offsets were never counted
            progress.update(earlier.id, completed=earlier.total)
        return partial(progress.advance, progress.add_task(name, total=total, visible=total > 0))

    with progress:
        yield start_stage
