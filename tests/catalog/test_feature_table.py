import tracemalloc

import numpy as np
import pandas as pd
import pytest

from cssc.catalog.feature_table import read_table
from cssc.support.errors import UserError


def read(folder, text):
    (folder / "features.csv").write_text(text)
    return read_table(folder / "features.csv")


@pytest.mark.parametrize(
    "text",
    [
        "id,label,x,y\na,cat,1.5,-2\nb,-1,0.125,3\n",
        "id;label;x;y\na;cat;1,500;-2\nb;-1;0,125;3\n",
        'id,label,x,y\na,cat,"1,5",-2\nb,,"0,125",3\nTotal,,"1,625",\n',
    ],
)
def test_every_way_to_save_a_table_gives_the_same(text, tmp_path):
    table = read(tmp_path, text)
    assert (table.names, table.labels) == (["a", "b"], ["cat", ""])
    assert table.values.tolist() == [[1.5, -2], [0.125, 3]]
    assert len(table.warnings) == text.count("Total")


@pytest.mark.parametrize("text", ['id,x\na,"1,234"\nb,5\n', "id;x\na;1,5\nb;1.234\n"])
def test_a_comma_that_may_separate_thousands_is_refused(text, tmp_path):
    with pytest.raises(UserError, match=r"line 2.*ambiguous"):
        read(tmp_path, text)


def test_minus_one_beside_one_is_a_class(tmp_path):
    table = read(tmp_path, "label,x\n-1,0\n1,1\n,2\n")
    assert (table.labels, len(table.warnings)) == (["-1", "1", ""], 1)


def test_a_large_table_needs_under_three_times_its_size(tmp_path):
    path, values = tmp_path / "features.csv", np.random.default_rng(0).normal(size=(3000, 200))
    pd.DataFrame(values).add_prefix("x").to_csv(path, float_format="%.4f")
    tracemalloc.start()
    table = read_table(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * path.stat().st_size
    np.testing.assert_allclose(table.values, values, atol=1e-4)
