from hypothesis import given, settings
from hypothesis import strategies as st

from fwdcalc.core.activations import CATALOGUE
from tests.marking.paper import mark, network

ACTIVATIONS = st.sampled_from([*(each.name for each in CATALOGUE), {"formula": "floor(z) / (z^2 + 1)"}])
ODD = st.sampled_from(
    [None, "_", "0", "1", "0.5", "0.7", "inf", "-inf", "nan", "1e308", "-1e-320", "2.5e+03"]
)
CELLS = ODD | st.floats(-3, 3)


def step(neurons):
    return st.lists(st.lists(CELLS, min_size=neurons, max_size=neurons), min_size=2, max_size=2)


WIDTHS = {"X": 2, "XW1": 3, "Z1": 3, "A1": 3, "XW2": 2, "Z2": 2, "A2": 2}
SHEETS = st.fixed_dictionaries({}, optional={name: step(width) for name, width in WIDTHS.items()})
RULES = st.fixed_dictionaries(
    {"strict": st.booleans(), "require": st.sampled_from(["given", "output", "all"])},
    optional={"min_decimals": st.integers(0, 15), "asked_decimals": st.integers(1, 6)},
)


@settings(max_examples=150)
@given(SHEETS, ACTIVATIONS, ACTIVATIONS, RULES)
def test_any_sheet_gets_consistent_marks(steps, first, second, rules):
    marks = mark(steps, network(first, second), **rules)
    assert 0 <= marks.score <= marks.max_score
    assert 0 <= marks.unexplained <= len(marks.marked("wrong"))
    assert all(cell.verdict == "wrong" for cell in marks.cells if cell.given in ("inf", "-inf", "nan"))
    assert marks.marked("wrong") or not (marks.marked("carried") or marks.mistakes)
    hash(marks)  # so nothing in it can be changed
