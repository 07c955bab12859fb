"""Takes messages off the topics, and remembers them so that a checker still sees all history."""

from collections import Counter, defaultdict


class Past:
    def __init__(self, kafka, topics):
        self._kafka, self._topics = kafka, topics
        self._epochs = Counter()  # by partition: one that is added later starts at 0
        self._messages = {}
        self._expired = defaultdict(list)

    def messages(self):
        """All that are owed an answer, by (partition, epoch, offset)."""
        return self._messages | self._placed(self._kafka.read(self._topics.bets))

    def records(self, topic):
        return [*self._expired[topic], *self._kafka.read(topic)]

    def expire(self, topic, offsets=None, unread_from=None):
        """As retention does, below the offsets or else to the ends.

        Bets at or above `unread_from` are forgotten, so that an answer to one is an anomaly.
        """
        offsets = offsets or self._kafka.ends(topic)
        gone = [r for r in self._kafka.read(topic) if r.offset < offsets.get(r.partition, 0)]
        if topic == self._topics.bets:
            self._remember(gone, unread_from or {})
        else:
            self._expired[topic] += gone
        self._kafka.expire(topic, offsets)

    def recreate_bets(self, unread_from=None):
        self._remember(self._kafka.read(self._topics.bets), unread_from or {})
        self._kafka.recreate(self._topics.bets)
        self._epochs.update(self._kafka.partitions(self._topics.bets))

    def _remember(self, records, unread_from):
        read = [r for r in records if r.offset < unread_from.get(r.partition, r.offset + 1)]
        self._messages |= self._placed(read)

    def _placed(self, records):
        return {(r.partition, self._epochs[r.partition], r.offset): r.value for r in records}
