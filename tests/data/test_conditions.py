"""A condition's spelling, and reading it back."""

import json

import numpy as np
import pandas as pd
import pytest

from redtopk import mine
from redtopk.data.conditions import Condition, Operator, conditions_in
from redtopk.data.schema import Type
from redtopk.data.vocabulary import Vocabulary

SIGNS = ["=", "!=", "<", "<=", ">", ">="]


@pytest.mark.parametrize("sign", SIGNS)
def test_it_parses_its_own_spelling(sign):
    condition = Condition("net price", Operator(sign), "1,250")
    assert Condition.parse(str(condition)) == Condition.parse(f" net price {sign} '1,250' ") == condition


def test_a_known_column_may_hold_an_operator():
    assert Condition.parse("age>=18==yes", {"age>=18"}.__contains__) == ("age>=18", "=", "yes")
    assert Condition.parse("age>=18==yes") == ("age", ">=", "18==yes")
    assert Condition.parse("age") is None


@pytest.mark.parametrize("sign", SIGNS)
def test_the_opposite_holds_on_the_other_rows(sign):
    condition, cells = Condition("x", Operator(sign), 2), np.arange(5)
    assert (condition.compare(cells, 2) != condition.opposite().compare(cells, 2)).all()


def test_conditions_are_found_in_patterns_but_not_those_of_a_longer_name():
    found = conditions_in("{14<age<=38.5,wage>3} => {age is missing}", "age", Type.NUMBER)
    assert set(map(str, found)) == {"age>14", "age<=38.5", "age is missing"}


def test_a_plain_item_is_a_condition_without_a_column():
    vocabulary = Vocabulary(["tea"])
    [seven] = vocabulary.add_items([7])
    assert vocabulary.condition(seven) == (None, "has", 7)
    assert str(vocabulary.condition(vocabulary.id_of("tea"))) == "tea"
    assert vocabulary.id_of("coffee") == len(vocabulary)


def test_a_pick_shows_its_conditions_as_plain_values():
    x = np.arange(400) % 4
    [condition] = mine(pd.DataFrame({"x": x, "y": (x > 2) & (np.arange(400) > 40)}), 1, target="y")[0].conditions
    assert repr(condition) == "Condition(column='x', operator='>', value=2)"
    assert json.dumps(condition) == '["x", ">", 2]'
