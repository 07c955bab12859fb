"""What FAIRSETTLE_INSTALLATION names, and which names it takes."""

from itertools import permutations

import pytest

from worker.core.errors import FairsettleError
from worker.settings import Settings
from worker.stores.kafka.fencing import transactional_id


def kafka(installation, **values):
    values |= {"KAFKA": "a:1", "INSTALLATION": installation}
    return Settings({f"FAIRSETTLE_{name}": value for name, value in values.items()}).kafka()


def names(settings):
    return [*settings.topics.all, settings.group, transactional_id(settings, 0)]


def test_the_name_goes_before_each_default():
    *defaults, producer = names(kafka(""))
    assert (defaults[-1], producer) == ("fairsettle", "fairsettle.bets.placed.0")
    expected = [f"acme.{name}" for name in defaults]
    assert names(kafka(" acme\n")) == [*expected, "fairsettle.acme.bets.placed.0"]


def test_a_given_name_wins_and_the_transactional_ids_follow_the_bets_topic():
    named = kafka("acme", TOPIC_BETS="wagers", TOPIC_SEEDS="acme.seeds.sealed", GROUP="ours")
    assert (named.topics.bets, named.group) == ("wagers", "ours")
    assert named.topics.payouts == "acme.bets.payouts"
    assert transactional_id(named, 0) == transactional_id(kafka("", TOPIC_BETS="wagers"), 0)


def test_no_prefix_covers_a_name_of_another_installation():
    for one, other in permutations(["", "a", "a-", "a-b", "ab", "bet", "fairsettle-a"], 2):
        prefixes = (f"{one}.", f"fairsettle.{one}.") if one else ("fairsettle.bets.placed.",)
        assert not [name for name in names(kafka(other)) if name.startswith(prefixes)]


@pytest.mark.parametrize(
    "name",
    [
        *("a.b", "a_b", "Acme", "a b", 'a"', "é", "-a", "1", "a" * 33, "a\nb"),
        *("bets", "seeds", "games", "fairsettle", "unnamed"),
    ],
)
def test_a_name_that_could_overlap_another_is_refused(name):
    with pytest.raises(FairsettleError, match=r"FAIRSETTLE_INSTALLATION (must|cannot) be"):
        kafka(name)


@pytest.mark.parametrize(
    ("setting", "value", "owner"),
    [
        ("TOPIC_BETS", "bets.placed", "the unnamed installation"),
        ("TOPIC_PAYOUTS", "acme-2.bets.payouts", "the installation 'acme-2'"),
        ("GROUP", "fairsettle", "the unnamed installation"),
    ],
)
def test_only_the_unnamed_installation_takes_anothers_default(setting, value, owner):
    with pytest.raises(FairsettleError, match=f"{setting} is {value}, which belongs to {owner}"):
        kafka("acme", **{setting: value})
    assert value in names(kafka("", **{setting: value}))
