import csv
import io

import pytest

from demo_trainer.analysis.statistics import Difference, gains_on_hardest, paired_difference, summarise
from demo_trainer.analysis.tables import Table


def test_the_deviation_is_that_of_the_papers_table_2():
    assert summarise([7, 8, 8, 10, 7]) == pytest.approx((8.0, 1.2**0.5, 5))
    assert summarise([]) is None


def test_a_paired_difference_worked_out_by_hand():
    # Differences 1, 2 and 6: mean 3, variance 7. Student's t for 2 degrees of freedom is 4.303.
    found = paired_difference({"a": 11, "b": 52, "c": 96, "alone": 0}, {"c": 90, "a": 10, "b": 50})
    margin = 4.303 * (7 / 3) ** 0.5
    assert found == pytest.approx((3, 3 - margin, 3 + margin, 3), abs=1e-3)
    assert (
        paired_difference({"a": 3}, {"a": 1}) == (2, None, None, 1)
        and paired_difference({"a": 3}, {}) is None
    )


def test_equal_differences_have_an_interval_without_width():
    assert paired_difference({"a": 3, "b": 4}, {"a": 1, "b": 2}) == (2, 2, 2, 2)


def test_gains_from_the_hardest_task_up():
    gains = gains_on_hardest({"easy": 90, "hard": 10, "middle": 50}, {"easy": 90, "hard": 16, "middle": 53})
    assert gains == [("hard", 6), ("middle", 4.5), ("easy", 3)]


def test_a_table_in_both_forms():
    rows = [["=SUM(A1)|<b>", summarise([1, 3]), Difference(-1.0, -2.5, 0.5, 3)], ["b", None, ""]]
    table = Table("t", "Caption.", ["Name", "F1", "Gain"], rows)
    assert table.markdown().splitlines()[-2:] == [
        "| =SUM(A1)&#124;&#60;b&#62; | 2.0 ± 1.0 (2) | -1.0 (-2.5 to +0.5) |",
        "| b | not run |  |",
    ]
    assert list(csv.reader(io.StringIO(table.csv()))) == [
        ["Name", "F1 mean", "F1 deviation", "F1 runs", "Gain mean", "Gain low", "Gain high", "Gain pairs"],
        ["'=SUM(A1)|<b>", "2.0", "1.0", "2", "-1.0", "-2.5", "0.5", "3"],
        ["b", *[""] * 7],
    ]
