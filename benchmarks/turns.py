"""The order in which contenders are measured, on a machine whose speed drifts."""


def in_turns(contenders, turns):
    """Yields each so many times, forwards and then backwards, so that drift favours none."""
    order = list(contenders)
    for _ in range(turns):
        yield from order
        order.reverse()
