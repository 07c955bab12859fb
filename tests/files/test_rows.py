import gzip
import json
import tracemalloc

import pytest

from worker.core.events import fields
from worker.files.columns import Column
from worker.files.rows import read_rows
from worker.files.source import FileError

COLUMNS = (
    Column("player_id", fields.identifier, aliases=("player",)),
    Column("stake_minor", fields.stake),
    Column("currency", fields.currency, required=False),
)
ROWS = [
    {"player_id": "é-1", "stake_minor": 250, "currency": "EUR"},
    {"player_id": "p-2", "stake_minor": 10**30},
]
CSV = f"player_id,stake_minor,currency\né-1,250,EUR\np-2,{10**30},\n"
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)
FORMS = {
    "csv": CSV,
    "semicolons": CSV.replace(",", ";"),
    "tabs": CSV.replace(",", "\t"),
    "sep line": "sep=^\n" + CSV.replace(",", "^"),
    "titles": 'Выгрузка\n[Export], "January\n,,\n' + CSV,
    "spaces": CSV.replace(",", " , "),
    "header styles": CSV.replace("player_id,stake_minor", '"Player ID",stakeMinor'),
    "alias": CSV.replace("player_id", "Player"),
    "empty rows and columns": CSV.replace("\n", ",,\n,,,,\n\n"),
    "short row": CSV.removesuffix(",\n"),
    "joined files": CSV.replace("p-2", "\ufeffplayer_id,stake_minor,currency\np-2"),
    "jsonl": JSONL,
    "remarks": "# export [1\n\n" + JSONL,
    "camel case": JSONL.replace("stake_minor", "stakeMinor"),
    "array": json.dumps(ROWS),
    "indented array": json.dumps(ROWS, indent=2),
    "indented objects": "\n".join(json.dumps(row, indent=2) for row in ROWS),
}
SAVINGS = {
    "utf-8": str.encode,
    "crlf with a mark": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_rows(saved, form, saving):
    rows = read_rows(saved(SAVINGS[saving](FORMS[form])), COLUMNS)
    assert [values for _, values in rows] == [["é-1", 250, "EUR"], ["p-2", 10**30, None]]


@pytest.mark.parametrize("content", ["", "\n", "[]", "player_id,stake_minor\n"])
def test_a_file_may_have_no_rows(saved, content):
    assert list(read_rows(saved(content), COLUMNS)) == []


def test_the_proper_name_wins_over_an_alias(saved):
    path = saved("player,player_id,stake_minor\nnickname,p-1,5")
    assert list(read_rows(path, COLUMNS)) == [(2, ["p-1", 5, None])]


def test_another_encoding_is_harmless_in_a_column_that_is_not_read(saved):
    path = saved("note,player_id,stake_minor\ncafé,p-1,5".encode("cp1252"))
    assert list(read_rows(path, COLUMNS)) == [(2, ["p-1", 5, None])]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (CSV + "\np-3,2.5", "line 5: stake_minor must be a whole number"),
        (CSV + '"p\n3",1\n,1', "line 6: player_id is missing"),
        (CSV + "p-3,2,50,EUR", "line 4: the row has more cells"),
        (CSV + '"p-3,1\np-4,1\n', "line 4: a quote is left open"),
        (CSV + ' "p-3",1', "line 4: player_id has a space before its opening quote"),
        (CSV.encode("cp1252"), "line 2: player_id is not UTF-8"),
        ("Title\nplayer_id,stake\n", "line 2: the header has no stake_minor column"),
        ("player_id,stake_minor,Stake Minor\np,1,2", "line 2: stake_minor is given twice"),
        ("p-1,250\n", "add a first line: player_id,stake_minor"),
        (JSONL + '\n{"player_id":\n' + JSONL, "line 4: the row that starts here is not JSON"),
        (JSONL + "7", "line 3: the row is not an object"),
        (JSONL + "{}", "line 3: player_id is missing"),
        (json.dumps([ROWS[0], {}], indent=1), "line 7: player_id is missing"),
        (json.dumps(ROWS)[:-1], "cut short"),
        pytest.param('{"a":' * 190_000, "nests too deeply", id="deep"),
        (gzip.compress(CSV.encode())[:-9], "gzip is damaged"),
        (CSV.encode("utf-16")[:-1], "text is damaged"),
        (b"PK\x03\x04", "save the sheet as CSV"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_refusal_names_the_file_and_the_cause(saved, content, problem):
    path = saved(content)
    with pytest.raises(FileError, match=problem) as refusal:
        list(read_rows(path, COLUMNS))
    assert str(refusal.value).startswith(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileError, match="absent: cannot be read: No such file"):
        list(read_rows(str(tmp_path / "absent"), COLUMNS))


@pytest.mark.parametrize("form", ["csv", "array on one line"])
def test_a_large_file_is_not_held_in_memory(saved, form):
    note, count = "x" * 10_000, 3000
    if form == "csv":
        path = saved("player_id,stake_minor,note\n" + f"p,2,{note}\n" * count)
    else:
        path = saved(json.dumps([{"player_id": "p", "stake_minor": 2, "note": note}] * count))
    tracemalloc.start()
    try:
        staked = sum(values[1] for _, values in read_rows(path, COLUMNS))
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert staked == 2 * count
    assert peak_bytes < len(note) * count / 3
