"""Numbers, answers and dates in a column."""

from math import nan

import pytest
from numpy.testing import assert_array_equal

from blindpanel.errors import BadInput, Question
from blindpanel.tables import Table, dates, flags, numbers, read_table


def column(*cells):
    return Table(["value"], [list(cells)], list(range(2, len(cells) + 2)))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.250", "-3", "", "1e-3", ".5"], [1.25, -3, nan, 0.001, 0.5]),
        (["0,9", "1,250", "1,5E+3"], [0.9, 1.25, 1500]),
        (["1,250", "1,250.5", "12,34,567"], [1250, 1250.5, 1234567]),
        (["1.250", "1.250,5"], [1250, 1250.5]),
        (["1\u202f250,5", "1’250", "1 250"], [1250.5, 1250, 1250]),
        (["7%", "12,5 %", "0"], [0.07, 0.125, 0]),
        (["−3", "(4)", "+5", "$6"], [-3, -4, 5, 6]),
    ],
)
def test_numbers_are_read_in_each_spelling(cells, expected):
    assert_array_equal(numbers(column(*cells), "value"), expected)


@pytest.mark.parametrize("cell", ["n/a", "NaN", "inf", "1e999", "1_000", "1,2,3", "5 6", "#DIV/0!", "-", "5²", "Quill"])
def test_any_other_cell_is_refused_by_line_without_its_text(cell):
    with pytest.raises(BadInput, match="In line 3, “value” is not a number") as refusal:
        numbers(column("1", cell), "value")
    assert cell not in str(refusal.value)


def test_thousands_or_decimals_is_not_guessed():
    with pytest.raises(BadInput, match=r"line 3.*ambiguous"):
        numbers(column("7", "1,250"), "value")
    with pytest.raises(BadInput, match=r"line 2.*ambiguous"):
        numbers(read_table(b"id;value\nE77;1.250\nE78;7\n"), "value")


def test_one_decimal_comma_does_not_turn_points_into_thousands():
    with pytest.raises(BadInput, match=r"line 2.*ambiguous"):
        numbers(column("1.125", "0,9"), "value")


def test_percentages_beside_plain_numbers_are_refused():
    with pytest.raises(BadInput, match=r"line 3.*no % sign"):
        numbers(column("50%", "40"), "value")


def test_flags_read_yes_and_no():
    assert_array_equal(flags(column("1", "0.0", "Yes", "NO", "TRUE", "false", ""), "value"), [1, 0, 1, 0, 1, 0, nan])
    with pytest.raises(BadInput, match="line 3"):
        flags(column("1", "2"), "value")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *[
            (cell, "2024-03-14")
            for cell in [
                *("2024-03-14", "2024/3/14", "20240314", "14/03/2024", "3/14/24", "14.03.2024", "14-Mar-24"),
                *("March 14th, 2024", "Thursday 14 March 2024", "14. März 2024", "45365", "2024-03-14 00:00:00"),
            ]
        ],
        ("3/14/2024 1:05 PM", "2024-03-14T13:05:00"),
        ("3/14/2024 12:05:09 AM", "2024-03-14T00:05:09"),
        ("2024-03-14 13:05:00 UTC", "2024-03-14T13:05:00+00:00"),
        ("Thu, 14 Mar 2024 13:05:00 -0500", "2024-03-14T13:05:00-05:00"),
        ("1710421500000", "2024-03-14T13:05:00+00:00"),
    ],
)
def test_dates_become_iso(cell, expected):
    assert dates(column(cell, ""), "value") == [expected, ""]


def test_the_rest_of_the_column_settles_day_and_month():
    assert dates(column("01/02/2024", "13/02/2024"), "value")[0] == "2024-02-01"
    assert dates(column("01/02/2024", "02/13/2024"), "value")[0] == "2024-01-02"


def test_day_and_month_are_asked_when_nothing_settles_them():
    with pytest.raises(Question, match="line 3") as asked:
        dates(column("02/02/2024", "01/02/2024"), "value")
    assert (asked.value.option, asked.value.choices) == ("date_order", ["day-first", "month-first"])
    assert dates(column("01/02/2024"), "value", "month-first") == ["2024-01-02"]


@pytest.mark.parametrize("cell", ["02/13/2024", "31/02/2024", "last week"])
def test_a_date_that_fits_no_order_or_another_is_refused_by_line(cell):
    with pytest.raises(BadInput, match="In line 4,"):
        dates(column("13/02/2024", "14/02/2024", cell), "value")
