import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from worker.core.errors import FairsettleError
from worker.core.games.bingo import Bingo
from worker.core.games.catalog import builtin_games
from worker.core.games.definition import parse_rules

KENO_HEAD = 'id = "house.v1"\nkind = "keno"\nballs = 80\ndraws = 20\n'
KENO = KENO_HEAD + "[pays.3]\n2 = 1.6\n3 = 52\n"
BINGO = 'id = "house.v1"\nkind = "bingo"\ndraws = 38\n[pays]\n1 = 1.5\n3 = 10\n'


def parse(text):
    return parse_rules(text, "house.toml")


def test_stored_text_never_changes():
    """Ledgers hold these. A failure here means that every deployed worker would refuse to start."""
    assert parse(KENO).definition == KENO_HEAD + "\n[pays.3]\n2 = 1.60\n3 = 52.00\n"
    assert parse(BINGO).definition == (
        'id = "house.v1"\nkind = "bingo"\ndraws = 38\n\n[pays]\n1 = 1.50\n3 = 10.00\n'
    )
    assert {game.id: game.fingerprint for game in builtin_games().values()} == {
        "bingo75.v1": "7f8802745be294b90fd9856e479fe2d1615101170115f06174170f6c7c4132c4",
        "keno40-high.v1": "784add4f019bfd5b245f6956056f0c985640d9e225e1f8129c91166afe0a0de6",
        "keno40-low.v1": "1ee7e0f45718bf2caa16f220f9030724407b31c29095bd1233c384c965a72d00",
        "keno40-medium.v1": "537e8071d2dc71da6f4ca80c38dbc92c2b37cc03f307a18102bb23a78a23e3bd",
        "keno80.v1": "b0353ba21cd9a2a5a9c20cd15369441fd81635d841b52a8d4d8252818015ae8e",
    }


@pytest.mark.parametrize("game", builtin_games().values(), ids=builtin_games())
def test_a_definition_gives_its_game_back(game):
    again = parse(game.definition)
    assert (again.definition, again.pools) == (game.definition, game.pools)
    assert again.tables() == game.tables()
    assert game.fingerprint == hashlib.sha256(game.definition.encode()).hexdigest()


@pytest.mark.parametrize(
    ("text", "reworded"),
    [
        (KENO, "# A note\n" + KENO.replace("1.6", "1.600").replace("52", "5.2e1")),
        (KENO, KENO + "0 = 0\n1 = 0.00\n"),
        (KENO, "pays = {3 = {3 = 52, '2' = 1.6}}\n" + "\n".join(KENO_HEAD.splitlines()[::-1])),
        (BINGO, BINGO + "0 = 0\n2 = 0\n"),
        (BINGO, BINGO + "5 = 10\n4 = 10.0\n"),
        (BINGO, BINGO + "".join(f"{lines} = 10\n" for lines in (4, 5, 6, 7, 8, 9, 10, 12))),
    ],
)
def test_wording_does_not_change_a_game(text, reworded):
    assert parse(reworded).fingerprint == parse(text).fingerprint
    assert parse(reworded).tables() == parse(text).tables()


def test_any_change_of_rules_does():
    changes = [("v1", "v2"), ("80", "81"), ("20", "19"), ("1.6", "1.61"), ("2 = 1.6", "")]
    texts = [KENO, *(KENO.replace(*change) for change in changes)]
    texts += [BINGO, BINGO + "4 = 0\n", BINGO + "5 = 10\n", BINGO.replace("38", "37")]
    assert len({parse(text).fingerprint for text in texts}) == len(texts)


@given(
    st.sampled_from([5, 20, 38, 74]),
    st.dictionaries(st.integers(0, 12), st.sampled_from([0, 50, 100]), min_size=1),
)
def test_shortening_a_bingo_paytable_changes_no_payout(draws, pays):
    table = Bingo("test", draws, pays).table()
    for count, chance in enumerate(table.probabilities):
        assert not chance or table.pay100[count] == pays.get(min(count, max(pays)), 0)


def test_the_limits_themselves_are_allowed():
    assert parse(KENO_HEAD + "[pays.1]\n1 = 4\n").table(1).rtp == 1
    largest = parse(KENO_HEAD.replace("80", "255") + "[pays.20]\n0 = 0.07\n20 = 21474836.47\n")
    assert largest.table(20).pay100[::20] == (7, 2**31 - 1)


@pytest.mark.parametrize(
    ("text", "old", "new", "said"),
    [
        (KENO, "52", "60", "key 'pays.3': returns 105.4"),
        (BINGO, "1.5", "3", "key 'pays': returns 101."),
        (KENO, "3 = 52", "4 = 52", "key 'pays.3.4': must be a count of hits from 0 to 3"),
        (KENO, "draws = 20", "draws = 2", "key 'pays.3.3': no round can have 3 hits"),
        (KENO_HEAD + "[pays.3]\n0 = 1", "20", "78", "key 'pays.3.0': no round can have 0 hits"),
        (BINGO, "3 = 10", "11 = 10", "key 'pays.11': no round can have 11 lines"),
        (BINGO, "38", "7", "key 'pays.3': no round can have 3 lines"),
        (BINGO, "3 = 10", "13 = 10", "key 'pays.13': must be a count of lines"),
        (KENO, "2 = 1.6", "02 = 1.6", "key 'pays.3.02'"),
        (KENO, "pays.3", "pays.21", "key 'pays.21': must be a count of picks from 1 to 20"),
        (KENO, "pays.3", "pays.0", "key 'pays.0'"),
        (KENO, "pays.3", "pays", "key 'pays.2': must be a heading"),
        (BINGO, "[pays]", "[pays.1]", "key 'pays.1': must be a multiplier"),
        (KENO, "draws", "draw", "key 'draw': is not a key of this game; did you mean 'draws'?"),
        (KENO, "kind", "Kind", "did you mean 'kind'?"),
        (KENO, "pays", "pay", "did you mean 'pays'?"),
        (BINGO, "draws", "balls = 76\ndraws", "key 'balls': must be"),
        (KENO, "id", '"\\u001b" = 1\nid', "key '\\x1b'"),
        (KENO, "balls = 80", "", "key 'balls': is missing"),
        (KENO, '"keno"', '"lotto"', "key 'kind'"),
        (KENO, '"keno"', '["keno"]', "key 'kind'"),
        (KENO, KENO, "", "key 'kind'"),
        *((KENO, '"house.v1"', id, "key 'id'") for id in ('""', '"a b"', '"a/b"', '"é"', "7")),
        *((KENO, "house.v1", id, "key 'id'") for id in ("..", "a\\n", "x" * 129)),
        *((KENO, "80", n, "key 'balls': must be") for n in ("256", "1", "80.0", '"80"', "true")),
        *((KENO, "20", n, "key 'draws': must be") for n in ("0", "80")),
        (BINGO, "38", "75", "key 'draws': must be"),
        *((KENO, "1.6", x, "more than two decimals") for x in ("1.605", "1e-999999999")),
        (KENO, "1.6", f"1.6{'0' * 40}1", "key 'pays.3.2': has more than two decimals"),
        *((KENO, "1.6", x, "from 0 to 21474836.47") for x in ("-1", "nan", "inf", "21474836.48")),
        *((KENO, "1.6", x, "no quotes") for x in ('"1.6"', "true", "[1]")),
        *((KENO, "1.6", x, "too large") for x in ("9" * 5000, "1e" + "9" * 30, "[" * 5000)),
        (KENO, "1.6", "1,6", "line 6"),
        (KENO, "3 = 52", "2 = 52", "line 7"),
        (KENO, "2 = 1.6\n3 = 52", "", "key 'pays.3': must be a heading"),
        (KENO, "2 = 1.6\n3 = 52", "3 = 0", "key 'pays.3': pays the same whatever is drawn"),
        (BINGO, "1 = 1.5\n3 = 10", "0 = 0.5", "key 'pays': pays the same whatever is drawn"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_a_mistake_is_refused_with_its_place(text, old, new, said):
    with pytest.raises(FairsettleError, match=r"^house\.toml") as refused:
        parse(text.replace(old, new, 1))
    assert said in str(refused.value)
    assert str(refused.value).isprintable()
