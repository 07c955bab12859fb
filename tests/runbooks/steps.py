"""What wallets, operators and bad luck do to a run. A new kind of step is a function in STEPS.

A step ends with every message answered and no runbook half done. `Run.judge` follows each.
"""

import re
import shutil
import signal
from functools import partial

from tests.faults.prizes import POT_HALLS
from tests.faults.rigged_worker import POT_STEPS
from tests.harness.wallet import cancel_of
from tests.runbooks.model import id_of
from tests.runbooks.run import PARTITIONS, WAIT_SECONDS, client_seed, events_in, require
from tests.services.draws.steps import PRICE, await_finish, open_draw
from worker.local.process import holds_within

APPLY = ("--apply", "--reason", "a drill")
ACKNOWLEDGE = "--acknowledge-loss"


# Wallets


def bets(run):
    run.place([run.bet() for _ in range(run.chance.randint(3, 12))])
    run.place([run.bet() | {"game": "roulette"}, cancel_of(run.bet())], refund=True)
    run.settle()


def tickets(run):
    """Leaves them waiting for a plain draw, a capped one, and two that may share a pot."""
    chance = run.chance
    terms = [
        (chance.choice(["hall90.v1", "hall75.v1", "keno80.v1"]), "EUR"),
        ("keno80.v1", "EUR", "--prize-cap", chance.randint(PRICE - 5, 4 * PRICE)),
        *((game, chance.choice(["EUR", "EUR", "EUR", "USD"])) for game in POT_HALLS),
    ]
    for game, currency, *cap in chance.sample(terms, len(terms)):
        options = ("--game", game, "--currency", currency, "--price", PRICE, "--closes-in", "1d")
        draw = run.site.ask("draws", "open", *options, *cap)
        run.model.draws[draw["draw_id"]] = draw
        buyers = [*run.ticket_buyers, chance.choice(run.players)] * (2 if cap else 1)
        run.place([_ticket(run, draw, player) for player in buyers])
    run.settle()


def _ticket(run, draw, player):
    most_cards = 8 if draw["game"] in POT_HALLS else 3
    cards, picks = run.chance.randint(1, most_cards), run.chance.sample(range(1, 81), 2)
    is_hall = draw["game"].startswith("hall")
    return {
        **{"contract": 2, "wallet_id": "main", "bet_id": run.name("ticket"), "player_id": player},
        **{"draw_id": draw["draw_id"], "game": draw["game"], "currency": draw["currency"]},
        **{"client_seed": client_seed(player), "stake_minor": PRICE * (cards if is_hall else 1)},
        **({"cards": cards} if is_hall else {"picks": picks}),
    }


def draws(run):
    """Closes every draw that is on sale, and waits until its tickets are paid."""
    _await_payouts(run, _close_draws(run))


def _close_draws(run):
    on_sale = [name for name, draw in run.model.draws.items() if draw["state"] == "open"]
    for draw_id in run.chance.sample(on_sale, len(on_sale)):
        run.site.ask("draws", "close", draw_id)
    return on_sale


def _await_payouts(run, closed):
    def are_paid():
        run.listen()
        return not run.model.waiting()

    assert holds_within(WAIT_SECONDS, are_paid), {t["draw_id"] for t in run.model.waiting()}
    assert all(run.model.draws[draw_id]["state"] == "settled" for draw_id in closed)
    run.settle()


def resends(run):
    """Uses ids again in every flawed way: ids that are live, archived, lost and waiting."""
    model, archived = run.model, run.archived()
    groups = {"live": [], "archived": [], "lost": [], "waiting": [*map(id_of, model.waiting())]}
    played = {}
    for key, verdict in sorted(model.verdicts().items()):
        event_id, message = verdict["event_id"], model.sent[key]
        where = "archived" if event_id in archived else "live"
        where = "lost" if event_id in model.forgiven else where
        groups[where].append(key)
        if verdict["type"] == "payout" and "nonce" in message and _is_known(run, message):
            played.setdefault(where, []).append(message)

    for keys in filter(None, groups.values()):
        firsts = [model.sent[key] for key in keys]
        run.place([flaw(run, run.chance.choice(firsts)) for flaw in FLAWS])
    for messages in played.values():
        run.place([run.chance.choice(messages) | {"bet_id": run.name("again")}], refund=True)
    run.settle()


def _is_known(run, message):
    """An erased player's own message would be new data about them."""
    return message["player_id"] not in run.model.erased


def _under_its_id(run, first, **changes):
    """A new bet of the same player, if they still have a seed."""
    player = first["player_id"] if first["player_id"] in run.players else None
    return run.bet(player) | {"bet_id": first["bet_id"]} | changes


def _unchanged(run, first):
    return first if _is_known(run, first) else _under_its_id(run, first)


def _by_another_player(run, first):
    other = run.chance.choice([each for each in run.players if each != first["player_id"]])
    return run.bet(other) | {"bet_id": first["bet_id"]}


def _as_a_flawed_ticket(run, first):
    draw = run.chance.choice(list(run.model.draws.values()))
    player = _unchanged(run, first)["player_id"]
    return _ticket(run, draw, player) | {"bet_id": first["bet_id"], "stake_minor": "2,50"}


FLAWS = (
    _unchanged,
    _under_its_id,
    partial(_under_its_id, nonce="seven"),
    partial(_under_its_id, server_seed_hash="not a hash"),
    _by_another_player,
    _as_a_flawed_ticket,
    lambda run, first: cancel_of(_unchanged(run, first)),
    lambda run, first: cancel_of(_unchanged(run, first)) | {"colour": "red"},
)


# Operators


def close_game(run):
    """Closes a game that has tickets on sale, and opens it again.

    The command may lack the vault key, and then a worker has to cancel the draws.
    """
    site, records = run.site, run.model.draws
    tickets(run)
    game = list(records.values())[-1]["game"]
    on_sale = [draw for draw in records.values() if (draw["game"], draw["state"]) == (game, "open")]
    settings = run.chance.choice([{}, {"vault_key": ""}])
    listed = site.ask("games", "close", game, "--reason", "a drill", **settings)["draws"]
    assert {draw["draw_id"] for draw in on_sale} <= {*listed["cancelled"], *listed["cancelling"]}
    assert "is closed" in open_draw(site, game, expect=2)
    run.place([_ticket(run, on_sale[-1], run.chance.choice(run.players))], refund=True)
    site.drain(WAIT_SECONDS)
    site.ask("games", "open", game, "--reason", "a drill")
    for draw in on_sale:
        records[draw["draw_id"]] = await_finish(site, draw)
        assert records[draw["draw_id"]]["state"] == "cancelled"
    run.settle()


def void(run, kill_within=0):
    player = run.chance.choice(run.players)
    run.place([run.bet(player) for _ in range(3)])
    run.settle()
    run.model.ask_to_void(player)
    done = run.command("void", "--player", player, "--jobs", 1, *APPLY, kill_within=kill_within)
    run.listen()
    require(run.model.check_void(done.status, player, run.archived()), done.output)


def archive(run, kill_within=0):
    run.settle()
    run.has_archived = True
    command = ("archive", "--before", "0s", "--to", run.site.archive, *APPLY)
    run.succeed(*command, kill_within=kill_within)
    if any(run.model.check_archived(run.archived())):  # it waits only briefly for the monitor
        run.succeed(*command)
    require(run.model.check_archived(run.archived()))


def erase(run, only_tickets=False, kill_within=0):
    group = run.ticket_buyers if only_tickets else run.players
    player = run.chance.choice(group[:2])  # who have been here longest, and left most behind
    command = ("erase", "--wallet", "main", "--player", player, *APPLY)
    if any(ticket["player_id"] == player for ticket in run.model.waiting()):
        assert run.command(*command).status == 2, "a player with an unpaid ticket was erased"
        draws(run)
    run.succeed(*command, kill_within=kill_within)
    run.model.erased |= {player, client_seed(player)}
    group.remove(player)
    if only_tickets:
        group.append(run.name("guest"))
    else:
        run.seat()


# Bad luck


def kill_worker(run):
    run.place([run.bet() for _ in range(30)])
    run.worker.kill()
    run.worker = run.site.start_worker(ready=False)
    run.settle()


def kill_caller(run):
    """A worker dies with a pot in its hands, and the database may go with it."""
    site, traps = run.site, run.site.directory / run.name("traps")
    tickets(run)
    site.stop_workers()
    closed = _close_draws(run)
    traps.mkdir()
    (traps / (step := run.chance.choice([*POT_STEPS, "called"]))).write_text("SIGKILL")
    program = ("-m", "tests.faults.rigged_worker")
    run.worker = site.start_worker(ready=False, program=program, test_traps=traps)
    assert run.worker.wait(WAIT_SECONDS) == -signal.SIGKILL
    run.note(f"       the worker dies at {step}")
    if run.chance.random() < 0.6:
        run.listen()
        restore(run, database="any", then=partial(_await_payouts, run, closed))
    else:
        run.worker = site.start_worker(ready=False)
        _await_payouts(run, closed)


def lose_ticket_rows(run):
    """Deletes most rows of a draw on sale, which must then refuse to close until a replay."""
    site = run.site
    tickets(run)
    draw_id = list(run.model.draws)[-1]
    assert holds_within(
        WAIT_SECONDS, lambda: not site.sql("SELECT FROM tickets WHERE NOT acknowledged")
    )
    site.sql("DELETE FROM tickets WHERE draw_id = $1 AND number > 0", draw_id)
    assert "lacks tickets" in site.ask("draws", "close", draw_id, expect=2)
    run.succeed("replay", *run.chance.choice([[], ["--since-backup"]]), "--jobs", 1, *APPLY)
    run.model.draws[draw_id] = await_finish(site, run.model.draws[draw_id])
    run.settle()


def recreate(run, topics, is_noticed=True):
    """Unless it has to write to the topic while it is gone, a worker may never notice."""
    site, name = run.site, getattr(run.site.topics, run.chance.choice(topics))
    run.note(f"       {name} is deleted")
    site.kafka.delete_topics(name)
    run.model.delete(name)
    assert holds_within(WAIT_SECONDS, lambda: not site.kafka.existing([name]))
    if is_noticed:
        for partition in PARTITIONS:
            run.place([run.bet()], [partition])
            run.place([cancel_of(run.bet())], [partition], refund=True)
        run.worker.wait_until(lambda: "topic_missing" in run.worker.holds().values())
    run.succeed("migrate")
    bets(run)
    if is_noticed:  # a takeover forgets the old topic, which leaves a rebuild less to go on
        site.stop_workers()
        run.worker = site.start_worker()
        run.settle()


def restore(run, database=None, archive=False, kill_within=0, then=lambda: None):
    """Puts back older copies, and follows the runbook. `database` is older, lost or any."""
    site, in_database = run.site, run.backups[-1].in_database
    if database == "any":
        database = run.chance.choice(["older", "older", "lost"])
    if archive:
        _put_back_archive(run)
    if database == "older":
        backup = run.chance.choice(run.backups[:-1])
        run.note(f"       the database goes back to {backup.name}")
        site.restore(backup.dump.read_bytes())
        in_database = backup.in_database
    elif database == "lost":
        run.note("       the database is lost")
        site.postgres.drop_database(site.name)
        site.postgres.create_database(site.name)
        run.succeed("migrate")
        in_database = set()

    if not run.worker.running:
        run.worker = site.start_worker(ready=False)
    scope = ["--since-backup"] if database == "older" else []
    _replay(run, scope, in_database | run.archived(), kill_within)
    then()
    run.settle()
    run.succeed("replay", "--jobs", 1)


def _put_back_archive(run):
    """Most steps leave the archive alone, so it chooses among the copies that differ."""
    copies = {frozenset(p.name for p in each.archive.rglob("*")): each for each in run.backups}
    others = [each for each in copies.values() if each is not run.backups[-1]]
    backup = run.chance.choice(others or run.backups)
    is_replaced = run.chance.random() < 0.7
    run.note(f"       {backup.name} {'replaces' if is_replaced else 'is copied over'} the archive")
    if is_replaced:
        shutil.rmtree(run.site.archive)
    shutil.copytree(backup.archive, run.site.archive, dirs_exist_ok=True)


def _replay(run, scope, kept, kill_within):
    """Repairs, and acknowledges a loss only if told to."""
    # An empty folder could as well be the wrong folder, so the operator has to vouch for it.
    is_emptied = run.has_archived and not any(run.site.archive.iterdir())
    command = ("replay", *scope, "--jobs", 1, *APPLY)
    done = run.command(*command, kill_within=kill_within)
    if done.status != 0 and ACKNOWLEDGE in done.output:
        if not is_emptied:
            require(run.model.check_loss_claimed(kept), done.output)
        run.model.acknowledge_loss(kept)
        done = run.command(*command, ACKNOWLEDGE)
    if done.status == 1 and "nowhere else" in done.output:  # only a copy of the file can mend it
        require(run.model.check_file_demanded(kept), done.output)
        run.note("       the latest copy of the archive is copied over it")
        shutil.copytree(run.backups[-1].archive, run.site.archive, dirs_exist_ok=True)
        done = run.command(*command)
    if done.status == 1 and (paths := re.findall(r"file (\S+), yet it has bets", done.output)):
        for path in (run.site.archive / path for path in paths):  # a copy has brought it back
            require(run.model.check_file_kept(events_in(path)), path.name)
            run.note(f"       {path.name} is moved out of the archive")
            path.unlink()
        done = run.command(*command)
    run.listen()
    assert done.status == 0, f"replay exited {done.status}:\n{done.output}"


STEPS = {
    "bets": bets,
    "tickets": tickets,
    "draws": draws,
    "resends": resends,
    "close-game": close_game,
    "void": void,
    "archive": archive,
    "erase": erase,
    "erase-ticket-buyer": partial(erase, only_tickets=True),
    "kill-worker": kill_worker,
    "kill-caller": kill_caller,
    "kill-void": partial(void, kill_within=4),
    "kill-archive": partial(archive, kill_within=10),
    "kill-erase": partial(erase, kill_within=6),
    "kill-replay": partial(restore, database="any", kill_within=10),
    "lose-ticket-rows": lose_ticket_rows,
    "recreate-payouts": partial(recreate, topics=["payouts"]),
    "recreate-rejected": partial(recreate, topics=["rejected"]),
    "recreate-unnoticed": partial(recreate, topics=["payouts", "rejected"], is_noticed=False),
    "restore-database": partial(restore, database="older"),
    "lose-database": partial(restore, database="lost"),
    "restore-archive": partial(restore, archive=True),
    "restore-both": partial(restore, database="any", archive=True),
}
