import pytest

from worker.core.events.document import Number
from worker.core.events.fields import FieldError
from worker.files.amounts import AmountFormat


@pytest.mark.parametrize(
    ("written", "decimals", "mark", "minor"),
    [
        ("250", 0, None, 250),
        ("250.00", 0, None, 250),
        ("1\xa0250", 0, None, 1250),
        ("1,250,000", 0, None, 1_250_000),
        ("1,250", 0, ".", 1250),
        ("1.250", 2, ",", 125_000),
        ("1.250,5", 2, None, 125_050),
        ("1,25,000.5", 2, None, 12_500_050),
        ("2,5", 2, None, 250),
        ("1.250E+03", 0, None, 1250),
        ("0.125", 3, None, 125),
        (Number("1.250"), 2, ",", 125),
        (Number("1e-8"), 8, None, 1),
        ("123456789012.000000000000000001", 18, None, 123456789012 * 10**18 + 1),
    ],
)
def test_reads_exactly(written, decimals, mark, minor):
    assert AmountFormat(decimals, mark).read(written) == minor


@pytest.mark.parametrize(
    ("written", "mend"),
    [
        ("1,250", "--decimal-mark"),
        ("1.000", "--decimal-mark"),
        ("2.5", "--decimals 2"),
        ("-5", "negative"),
        ("1.23E+05", "exponent"),
        ("€5", "no symbol"),
        ("+", "plain number"),
        (Number("NaN"), "plain number"),
        (True, "a number"),
    ],
)
def test_refuses_to_guess(written, mend):
    with pytest.raises(FieldError, match=mend):
        AmountFormat().read(written)
