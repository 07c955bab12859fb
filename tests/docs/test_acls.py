"""The manual's ACLs cover every topic, so that a new one cannot be left out of them."""

from fnmatch import fnmatchcase

import pytest

from tests.docs.manual import section
from tests.managed.secured import documented_acls, documented_acls_of
from worker.settings import Settings


def topics_of(name):
    environment = {"FAIRSETTLE_KAFKA": "127.0.0.1:1", "FAIRSETTLE_INSTALLATION": name}
    return Settings(environment).kafka().topics


@pytest.mark.parametrize("name", ["", "acme"])
def test_each_login_has_its_topics_and_a_wallet_has_no_others(name):
    acls, topics = documented_acls_of(name) if name else documented_acls(), topics_of(name)

    def allowed(job, operation):
        wanted = f"{name}-{job}" if name else job, "topic", operation
        patterns = [each for who, kind, each, may in acls if (who, kind, may) == wanted]
        return {t for t in topics.all if any(fnmatchcase(t, each) for each in patterns)}

    assert allowed("wallet", "Read") == set(topics.outputs)
    assert allowed("wallet", "Write") == {topics.bets}
    assert allowed("worker", "Read") == allowed("migrate", "Create") == set(topics.all)
    assert allowed("worker", "Write") == set(topics.all)


def test_the_wallet_guide_names_every_topic_that_a_wallet_reads():
    guide = section("docs/kafka-wallets.md", "3. Credit or refund")
    assert [topic for topic in topics_of("").outputs if f"`{topic}`" not in guide] == []
