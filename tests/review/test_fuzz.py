from itertools import islice

import pytest

from benchmarks.fuzz import PARSERS, fuzz


@pytest.mark.parametrize("parser", PARSERS)
def test_damaged_files_give_records_or_a_clear_error(data, tmp_path, parser):
    assert set(islice(fuzz(PARSERS[parser], lambda: True, 0, tmp_path), 400)) == {True, False}
