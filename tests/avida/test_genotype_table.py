import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alifelab import AlifelabError
from alifelab.worlds.avida.analysis.distance import total_hamming
from alifelab.worlds.avida.formats.genotype_table import GenotypeTable


@given(st.text("01-a#é \N{NO-BREAK SPACE}\t\n", max_size=40))
@settings(derandomize=True, deadline=None)
def test_fields_are_those_that_python_splits(body):
    names = [f"c{number}" for number in range(20)]
    table = GenotypeTable(f"#format {' '.join(names)}\n{body}", "file")
    rows = [[*filter(None, row)] for row in zip(*map(table.texts, names), strict=True)]
    assert rows == [*filter(None, (line.partition("#")[0].split() for line in body.split("\n")))]


def test_numbers_in_any_spelling_and_the_line_of_a_bad_one():
    table = GenotypeTable("#format a b\n-12 1e3\n\n+7. x\n123456789012345678", "file")
    assert table.wholes("a") == [-12, 7, 123456789012345678]
    with pytest.raises(AlifelabError, match="file, line 4: b needs a number, not 'x'"):
        table.reals("b", "0")


def test_total_hamming_distance_weights_each_pair():
    total = total_hamming(["ab", "abcd"], np.array([2.0, 1]), ["bbc"], np.array([5.0]))
    assert total == 5 * (2 * 2 + 1 * 2)
