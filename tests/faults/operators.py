"""What operators do under load. Each is a fault in that it races the workers."""

# The arena's short deadlines are there to make workers give up on each other quickly.
_PATIENT = {"timeout_seconds": 30}


def _run(arena, *arguments):
    return arena.site.ask(*arguments, "--reason", "a fault run", **_PATIENT)


def _while_bets_arrive(arena, *arguments):
    arena.traffic.send(500)
    _run(arena, *arguments)
    arena.traffic.send(200)


def close_and_reopen(arena):
    """A worker dies while the game is closed, so its successor must learn of that too."""
    game = arena.random.choice(["bingo75.v1", "keno80.v1"])
    _while_bets_arrive(arena, "games", "close", game)
    arena.random.choice(arena.workers).kill()
    arena.heal()
    _while_bets_arrive(arena, "games", "open", game)


def change_limits(arena):
    """The limit on EUR stays, through whatever faults follow."""
    bound = arena.random.choice([("--max-stake", 998), ("--min-stake", 2), ("--max-win", 10**8)])
    _while_bets_arrive(arena, "limits", "set", "--currency", "EUR", *bound)
    _while_bets_arrive(arena, "limits", "currencies", "EUR", "--wallet", "main")
    _while_bets_arrive(arena, "limits", "clear", "--wallet", "main")


def void_killed(arena):
    """Voids a player's latest bets, dies in the middle, and is repeated."""
    site = arena.site
    with arena.traffic.lock:
        player = arena.random.choice(sorted(site.wallet.current))
        start = site.kafka.ends(site.topics.bets)[0]
        site.place([site.wallet.bet(player, stake_minor=25) for _ in range(50)], 0)
    site.drain()
    void = ("void", "--player", player, "--partition", 0, "--from-offset", start, "--apply")
    step = arena.random.choice(["void written", "sent", "announced"])
    site.kill_at(step, *void, "--reason=x", **_PATIENT)
    done = _run(arena, *void)
    assert done["voided"] + done["voided_before"] >= 50


OPERATIONS = (close_and_reopen, change_limits, void_killed)
