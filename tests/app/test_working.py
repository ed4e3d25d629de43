import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import contextmodel as cm
from contextmodel.models.predicting import all_memberships
from tests.app.driver import Driver

NUMBER = r"(\d[\d.e+−-]*)"


def numbers(pattern, text):
    found = re.search(pattern.replace("#", NUMBER), text).groups()
    return [float(number.replace("−", "-")) for number in found if number]


@given(
    c=st.sampled_from([0.5, 4, 20, 100]),
    gamma=st.sampled_from([1, 0.3, 2.345]),
    row=st.integers(0, 4),
    column=st.integers(0, 2),
)
def test_a_readers_arithmetic_gives_the_membership(diseases, c, gamma, row, column):
    model = cm.GCM(diseases.study).with_params({"c": c, "gamma": gamma})
    text = Driver(model)("select", row, column).text
    bias, evidence, *power, total, result = numbers(r"# × #(?: \^ #)? # = #", text)
    worked = bias * evidence ** (power or [1])[0] / total
    assert (round(worked, 3) if result >= 0.001 else float(f"{worked:.1e}")) == result
    assert result == pytest.approx(all_memberships(model)[row, column], abs=5e-4)


@pytest.mark.parametrize("row", range(5))
def test_a_readers_arithmetic_gives_the_conjunction(diseases, row):
    text = Driver(diseases)("select", row, 3).text
    a, b, rest, result = numbers(r"mean\(#, #\) .*? \(1 − #\) = #", text)
    assert round((a + b) / 2 * (1 - abs(a - b)) * (1 - rest), 3) == result


def test_similarities_too_small_to_write_are_left_out(diseases):
    text = Driver(cm.GCM(diseases.study).with_params({"c": 5000})).text
    assert "summed over categories = 0.667" in text


def test_a_category_that_is_a_number_is_called_a_category():
    text = Driver(cm.load_model("colours"))("select", 3, 1).text
    assert "in category 2" in text and "Category 2 =" in text
