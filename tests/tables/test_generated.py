"""However a table is disguised, a page gives the clean table's answer or asks."""

import pytest

from tests.app import visit
from tests.tables.generated import CASES, trials


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_disguise_never_gives_another_number(case):
    for text, _, is_right in trials(visit("home"), case, 6):
        assert is_right, text
