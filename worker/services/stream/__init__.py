"""The running worker: the Faust app, and the pipeline that settles the bets topic.

This package does the I/O and puts it in order: fetching, recording, announcing and retrying. What a
bet is paid is decided in `worker.core.settlement`, and whether a partition may be settled in
`worker.services.standing`. Start with `settler`, which says why each bet is answered exactly once.
"""
