"""A table gives the same rows however Excel saved it. Names are invented."""

import csv
import io
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.platforms import GraderError
from grader.platforms.sheets import read_sheet

HEADER = ["Student", "ID"]
names = st.text(st.sampled_from("abéñüŠœ’ ,;"), min_size=1, max_size=8).map(lambda text: f"Z{text}ë")


def workbook(path, **tabs):
    book = openpyxl.Workbook()
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    book.save(path)
    return path


def rows(path):
    return [row.cells for row in read_sheet(path, HEADER).rows]


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.tuples(names, st.integers(0, 10**12)), min_size=1, max_size=4))
def test_every_way_of_saving_gives_the_same_rows(tmp_path_factory, students):
    folder = tmp_path_factory.mktemp("tables")
    csv.writer(text := io.StringIO()).writerows([HEADER, *students])
    expected = [[name, str(id)] for name, id in students]
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252"):
        (folder / "list.csv").write_bytes(text.getvalue().encode(encoding))
        assert rows(folder / "list.csv") == expected
    assert (
        rows(workbook(folder / "list.xlsx", notes=[["a", "b", "c"]], week=[["Week 1"], [], HEADER, *students]))
        == expected
    )


def test_a_code_page_goes_back_as_utf8(tmp_path):
    (tmp_path / "list.csv").write_bytes("Student;ID\r\nZoë;1\r\n".encode("cp1252"))
    assert b"".join(read_sheet(tmp_path / "list.csv").encode([["Zoë 李", "1"]])) == "Zoë 李;1\r\n".encode()


def test_a_workbooks_dates_and_numbers_are_spelt_plainly(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Student", "ID"], [42, date(2026, 2, 3)], [4101.0, datetime(2026, 2, 3)], [1.5, None]):
        book.active.append(row)
    book.active["A2"].number_format = "0000"
    book.save(tmp_path / "list.xlsx")
    assert rows(tmp_path / "list.xlsx") == [["0042", "2026-02-03"], ["4101", "2026-02-03 00:00:00"], ["1.5", ""]]


def test_two_tabs_that_could_be_the_table_are_refused(tmp_path):
    with pytest.raises(GraderError, match="'hw1' and 'hw2'"):
        rows(workbook(tmp_path / "list.xlsx", hw1=[HEADER, ["Ada", 1]], hw2=[HEADER, ["Ben", 2]]))


def test_a_damaged_workbook_is_refused(tmp_path):
    path = workbook(tmp_path / "list.xlsx", week=[HEADER])
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(GraderError, match="damaged"):
        rows(path)
