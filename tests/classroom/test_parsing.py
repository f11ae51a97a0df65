"""Properties of the readers of sheets, dates and names."""

import csv
import io
from datetime import date, datetime, timedelta, timezone

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grader.base.errors import GraderError
from grader.classroom import dates, marks
from grader.classroom.roster import file_stem, fold
from grader.platforms import sheets

quick = settings(derandomize=True, deadline=None, max_examples=80, database=None)
HEADER = ["Student", "ID", "Grade"]
cells = st.text(st.sampled_from("ab é李,;\t|\"'\r\n=1."), max_size=6)
moments = st.datetimes(datetime(2001, 1, 1), datetime(2099, 1, 1)).map(lambda t: t.replace(second=0, microsecond=0))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("sheets") / "sheet.csv"


@quick
@given(
    rows=st.lists(st.tuples(cells, st.integers(0, 999).map(str), cells).map(list), max_size=4),
    delimiter=st.sampled_from(",;\t"),
    newline=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    coding=st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")]),
)
def test_a_sheet_is_written_back_as_it_came(path, rows, delimiter, newline, quoting, coding):
    def line(row):
        csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting).writerow(row)
        return text.getvalue()[:-2] + newline

    path.write_bytes((coding[0] + "".join(map(line, [HEADER, *rows]))).encode(coding[1]))
    sheet = sheets.read_sheet(path, HEADER)
    assert [sheet.header, *(row.cells for row in sheet.rows)] == [HEADER, *rows]
    assert b"".join(sheet.encode([HEADER, *rows])) == path.read_bytes()


@quick
@given(st.binary(max_size=20) | st.lists(cells).map(lambda parts: "".join(parts).encode()))
def test_any_file_is_read_or_refused_by_name(path, content):
    path.write_bytes(content)
    try:
        sheet = sheets.read_sheet(path, HEADER)
    except GraderError as error:
        assert str(path) in str(error)
    else:
        assert all(len(row.cells) >= len(sheet.header) for row in sheet.rows)


@quick
@given(st.integers(0, 10**6).map(lambda n: n / 100), st.sampled_from(".,"))
def test_a_grade_reads_back(score, mark):
    for text in (marks.number(score), f"{score:.2f}", f"{score:,.2f}"):
        assert sheets.number(text.translate({ord("."): mark, ord(","): ",."[mark == ","]})) == score


SPELLINGS = [
    "%Y-%m-%d %H:%M",
    "%Y-%m-%dT%H:%M:%S",
    "%Y/%m/%d %H:%M",
    "%d %b %Y %H:%M",
    "%B %d, %Y at %I:%M%p",
    "%A, %d %B %Y, %I:%M %p",
]


@quick
@given(moments, st.sampled_from(SPELLINGS), st.sampled_from([None, True, False]))
def test_a_clear_date_reads_back_whatever_the_order(moment, spelling, day_first):
    assert dates.date(moment.strftime(spelling), day_first) == (moment, "")


@quick
@given(moments, st.sampled_from("/.-"), st.sampled_from(["%Y", "%y"]), st.booleans())
def test_a_date_in_figures_is_never_guessed(moment, mark, year, day_first):
    moment = datetime.combine(date(2026, 1, 1) + timedelta(moment.toordinal() % 365), moment.time())
    text = moment.strftime(mark.join(["%d", "%m", year] if day_first else ["%m", "%d", year]) + " %H:%M")
    assert dates.date(text, day_first)[0] == moment
    try:
        assert dates.date(text)[0] == moment
    except GraderError as error:
        assert "could be" in str(error) and (moment.day <= 12 or year == "%y")


@quick
@given(moments, st.integers(-48, 56), st.sampled_from(["", " ", " UTC"]))
def test_an_offset_keeps_its_sign(moment, quarters, gap):
    zoned = moment.replace(tzinfo=timezone(timedelta(minutes=15 * quarters)))
    assert dates.date_or_days(f"{zoned:%Y-%m-%d %H:%M}{gap}{zoned:%z}") == zoned


@pytest.mark.parametrize(("text", "hour", "minute"), [("2026-02-03 -05:00", 23, 59), ("2026-02-03 5pm UTC-5", 17, 0)])
def test_an_offset_is_not_taken_for_the_time(text, hour, minute):
    assert dates.date(text) == (datetime(2026, 2, 3, hour, minute), "-05:00")


@quick
@given(st.lists(st.sampled_from([*"0129-/.:+ T", "2026", "Feb", "pm", "UTC", "days", "Europe/x"])).map("".join))
def test_any_text_is_a_date_or_refused(text):
    try:
        when = dates.date_or_days(text)
    except GraderError:
        return
    assert 2000 <= when.year < 2200 if isinstance(when, datetime) else 0 <= when <= dates.MOST_DAYS


@pytest.mark.parametrize(
    "text",
    [
        "3 Feb",
        "Feb 2026",
        "2026-02-30",
        "2026-02-03 17:00 CST",
        "2026-02-03 midnight",
        "46056",
        "-2",
        "Mon 3 Feb 2026",
        "26-02-03",
    ],
)
def test_doubtful_dates_are_refused(text):
    with pytest.raises(GraderError):
        dates.date_or_days(text)


@quick
@given(st.lists(st.text(max_size=70) | st.sampled_from(["..", "Ada", "ada", "nul", "a/b"]), unique=True))
def test_each_student_has_a_safe_file_name(ids):
    assume(ids)
    taken = set()
    stems = [file_stem(id, taken) for id in ids]
    assert len(set(map(fold, stems))) == len(ids)
    assert all(stem[0] != "." and not set(stem) & set('/\\:*?"<>|\0') and len(stem.encode()) < 250 for stem in stems)
