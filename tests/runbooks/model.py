"""What the wallets sent and were told, and what must follow from it. No I/O.

Each check yields a line for every fault that it finds. Sets of events are sets of their ids.
"""

from collections import Counter, defaultdict

from tests.faults import prizes
from tests.faults.derive import derive


def id_of(message):
    return message["wallet_id"], message["bet_id"]


def is_verdict(event):
    """Whether it pays a bet or returns its stake."""
    return event["type"] == "payout" or event.get("refund", False)


def is_void(event):
    return event["type"] == "adjustment" and event["reason"] == "voided"


class Model:
    def __init__(self):
        self.secrets = {}
        """Each server seed, by its commitment."""
        self.sent = {}
        """The first message under each id, which is the one that its verdict must answer."""
        self.to_refund = set()
        self.accepted = {}
        self.draws = {}
        """Each draw's latest record."""
        self.draw_records = []
        """The draws topic, as pairs of key and value."""
        self.erased = set()
        """The words that may be stored nowhere."""
        self.forgiven = set()
        """The events whose loss an operator has acknowledged."""
        self._back = set()
        """Those of them that a restore has brought back, by the latest export."""
        self._to_void = set()
        self._played = {}
        self._on_topic = defaultdict(dict)
        self._deleted = []
        self._told_before_a_deletion = set()

    # What happened

    def send(self, messages, refund=False):
        for message in messages:
            if id_of(message) not in self.sent:
                self.sent[id_of(message)] = message
                if refund:
                    self.to_refund.add(id_of(message))

    def ask_to_void(self, player):
        self._to_void |= {key for key, sent in self.sent.items() if sent["player_id"] == player}

    def read(self, topic, events):
        """Takes events by their place on the topic, so that none counts for being read again."""
        self._on_topic[topic] |= events

    def read_draws(self, records):
        self.draw_records = records
        self.draws |= prizes.latest_draws(records)

    def delete(self, topic):
        self._told_before_a_deletion = self.event_ids()
        self._deleted += self._on_topic.pop(topic, {}).values()

    def acknowledge_loss(self, kept):
        """`kept` is what the database and the archive held between them."""
        self.forgiven |= self.event_ids() - self.on_kafka() - kept

    def read_export(self, rows):
        self._back = self.forgiven & {row["event_id"] for row in rows}

    # What is known

    def told(self):
        """Every event that a wallet has ever read."""
        return self._deleted + [e for topic in self._on_topic.values() for e in topic.values()]

    def event_ids(self):
        return {event["event_id"] for event in self.told()}

    def on_kafka(self):
        return {e["event_id"] for topic in self._on_topic.values() for e in topic.values()}

    def verdicts(self):
        return {id_of(event): event for event in reversed(self.told()) if is_verdict(event)}

    def waiting(self):
        """The tickets that are in a draw, and have no verdict yet."""
        verdicts = self.verdicts()
        return [ticket for key, ticket in self.accepted.items() if key not in verdicts]

    def voidable(self, player, archived):
        """The player's payouts that the ledger holds."""
        return [
            event
            for event in self.verdicts().values()
            if event["type"] == "payout" and event["player_id"] == player
            if event["event_id"] not in archived | (self.forgiven - self._back)
        ]

    # What always holds

    def check_money(self):
        told = self.told()
        payouts = [event for event in told if event["type"] == "payout"]
        once = {
            "verdicts on the id": [id_of(e) for e in told if is_verdict(e)],
            "payouts on the nonce": [(e["server_seed_hash"], e["nonce"]) for e in payouts],
            "voids of": [id_of(e) for e in told if is_void(e)],
        }
        for what, keys in once.items():
            yield from (f"{n} {what} {key}" for key, n in Counter(keys).items() if n > 1)

        verdicts = self.verdicts()
        for key, verdict in verdicts.items():
            got = int(verdict["amount_minor"]) if verdict["type"] == "payout" else "a refund"
            if got != (due := self._due(key)):
                yield f"{key} got {got}, and is due {due}"
        for event in (event for event in told if event["type"] == "adjustment"):
            payout = verdicts.get(id_of(event), {})
            is_wanted = id_of(event) in self._to_void and payout.get("type") == "payout"
            if not (is_wanted and is_void(event)):
                yield f"{id_of(event)} was adjusted for no reason"
            elif _credit(event) + _credit(payout) != int(payout["stake_minor"]):
                yield f"the void of {id_of(event)} does not leave the player with their stake"

    def check_answered(self):
        """Only a ticket whose draw is not over may be without a verdict."""
        running = {name for name, draw in self.draws.items() if draw["state"] == "open"}
        excused = {id_of(ticket) for ticket in self.waiting() if ticket["draw_id"] in running}
        for key in sorted(self.sent.keys() - self.verdicts().keys() - excused):
            yield f"{key} has no verdict"

    def check_draws(self):
        """Every ticket of a settled draw must have its verdict by now."""
        yield from prizes.check_pots(self.draw_records)
        verdicts = self.verdicts()
        for draw in self.draws.values():
            if draw["state"] == "settled":
                sold, played = self._play(draw)
                paid = sum(_credit(verdicts[id_of(ticket)]) for ticket in sold)
                yield from prizes.check_books(draw, played, sold, paid)

    def check_pots_shown(self, shown):
        """Takes the draws as the ledger shows them. One on sale shows its pot as it stands."""
        left = prizes.pots_left(self.draw_records)
        for draw in shown:
            if (name := prizes.pot_name(draw)) and draw["state"] == "open":
                got, due = int(draw["jackpot"]["before_minor"]), left.get(name, 0)
            else:
                got, due = draw["jackpot"], self.draws[draw["draw_id"]]["jackpot"]
            if got != due:
                yield f"draw {draw['draw_id']} shows its pot as {got}, and not {due}"

    def check_erased(self, places):
        """Takes each place's text by its name. A dump shows bytes in hex."""
        for name, text in places.items():
            for word in sorted(self.erased):
                if word in text or word.encode().hex() in text:
                    yield f"{word} was erased, and is in {name}"

    def check_export(self, rows):
        told = {_entry(event) for event in self.told()}
        exported = Counter(map(_entry, rows))
        for entry in sorted(told - exported.keys()):
            if entry[0] not in self.forgiven:
                yield f"the export lacks {entry}"
        for entry, count in exported.items():
            if entry not in told:
                yield f"the export has {entry}, which no wallet was told"
            elif count > 1:
                yield f"the export has {entry} {count} times"

    # What a command's exit status claims

    def check_void(self, status, player, archived):
        payouts = self.voidable(player, archived)
        voided = {id_of(event) for event in self.told() if is_void(event)}
        provable = self.on_kafka()
        for payout in payouts:
            if id_of(payout) not in voided and (status == 0 or payout["event_id"] in provable):
                yield f"void exited {status}, and {id_of(payout)} is not voided"
        is_waiting = any(ticket["player_id"] == player for ticket in self.waiting())
        if status == 0 and is_waiting:
            yield f"void exited 0, and a ticket of {player} waits for its draw"
        has_cause = is_waiting or {p["event_id"] for p in payouts} - provable
        if status != 0 and not (status == 1 and has_cause):
            yield f"void exited {status}, and has no cause to"

    def check_archived(self, archived):
        for event_id in sorted(self.event_ids() - archived - self.forgiven):
            yield f"archive exited 0, and its files lack the event {event_id}"

    def check_loss_claimed(self, kept):
        """A replay cannot see what a deleted topic held, so it may doubt all that came before."""
        if self._told_before_a_deletion <= kept:
            yield "--acknowledge-loss is demanded, and nothing can have been lost"

    def check_file_demanded(self, kept):
        if self.event_ids() <= kept | self.on_kafka():
            yield "a file's rows are said to be nowhere else, and every event has a copy"

    def check_file_kept(self, event_ids):
        if self.forgiven.isdisjoint(event_ids):
            yield "a file is said to have bets that the ledger lacks, and none of them was lost"

    def _due(self, key):
        message = self.sent.get(key)
        if message is None:
            return "nothing, since it was never sent"
        if key in self.to_refund:
            return "a refund"
        if "draw_id" not in message:
            _, pay100 = derive(self.secrets[message["server_seed_hash"]], message)
            return message["stake_minor"] * pay100 // 100
        draw = self.draws[message["draw_id"]]
        if draw["state"] == "cancelled":
            return "a refund"
        if draw["state"] != "settled" or key not in self.accepted:
            return "nothing yet"
        sold, played = self._play(draw)
        return played.amounts[sold.index(self.accepted[key])]

    def _play(self, draw):
        sold = [ticket for ticket in self.accepted.values() if ticket["draw_id"] == draw["draw_id"]]
        sold.sort(key=lambda ticket: ticket["nonce"])
        if (key := (draw["draw_id"], len(sold))) not in self._played:
            self._played[key] = prizes.play(draw, "", sold)
        return sold, self._played[key]


def _credit(event):
    """What a wallet credits for an event, or for a row of the export."""
    if event["type"] == "rejection":
        return int(event.get("stake_minor") or 0) if event["refund"] else 0
    return int(event["amount_minor"])


def _entry(event):
    return event["event_id"], event["type"], event["bet_id"], _credit(event)
