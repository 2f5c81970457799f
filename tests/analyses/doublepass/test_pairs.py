import numpy as np
import pandas as pd
import pytest

from netsim.analyses.doublepass.pairs import Pairs


def test_pairing():
    rows = [
        ("x", "p", True, 0.4), ("x", "q", True, 0.5), ("x", "r", False, 0.9),
        ("x", "r", False, 0.8), ("x", "q", False, 0.7), ("x", "p", True, 0.3),
        ("x", "p", False, 2.0),  # A third showing.
        ("y", "p", True, 0.4),  # The same label in another condition.
        ("x", None, True, 0.4), ("x", None, True, 0.4),
        ("x", "s", True, 0.4), ("x", "s", False, np.nan),
    ]  # fmt: skip
    pairs = Pairs(pd.DataFrame(rows, columns=["condition", "item", "correct", "rt"]))
    assert pairs.counts == {"pairs": 3, "unpaired": 4, "over_twice": 1}
    correlation = np.corrcoef([0.4, 0.5, 0.9], [0.3, 0.7, 0.8])[0, 1]
    (row,) = pairs.by_condition.to_numpy().tolist()
    assert row == pytest.approx(["x", 3, 0.5, 2 / 3, 0.5, correlation])
