"""`make fuzz` runs outside CI, so this keeps its checks and their examples working."""

import pytest

from tests.fuzz import messages, records


@pytest.mark.parametrize("target", [messages, records], ids=["messages", "records"])
def test_the_examples_pass(target):
    examples = target.examples()
    assert examples
    for example in examples:
        target.check(example)
