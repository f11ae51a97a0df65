"""Series, DataFrames and times travel whole, and are compared by what they mean."""

from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.base.errors import Failure
from grader.checks import close
from grader.values.text import show
from grader.values.wire import Garbled, pack, unpack

quick = settings(derandomize=True, max_examples=40, deadline=None, database=None)
DAYS = pd.date_range("2026-03-28", periods=4)
COLUMNS = [
    pd.Index([0.5, np.nan, 2.5, 7.0]),
    pd.Index([4, 3, 2, 1]),
    pd.Index(list("abcd")),
    pd.Index([1, "b", (2, 3), 4.5], tupleize_cols=False),
    pd.Index([1, None, 3, 4], dtype="Int64"),
    pd.CategoricalIndex(list("dcab"), list("edcba"), ordered=True),
    pd.Index(pd.cut([1, 2, 3, 4], 4)),
    DAYS,
    DAYS.tz_localize(ZoneInfo("Europe/Berlin")),
    DAYS - DAYS[0],
    DAYS.to_period("D"),
]
columns = st.sampled_from(COLUMNS)
indexes = columns | st.just(pd.MultiIndex.from_product([["x", "y"], [1, 2]], names=["letter", None]))
frames = st.builds(
    lambda own, index: pd.DataFrame({f"c{n}": each for n, each in enumerate(own)}).set_axis(index),
    st.lists(columns, min_size=1, max_size=3),
    indexes,
)


@quick
@given(frames)
def test_a_table_comes_back_as_it_went(frame):
    pd.testing.assert_frame_equal(unpack(pack(frame)), frame, check_freq=False)
    pd.testing.assert_series_equal(unpack(pack(frame["c0"])), frame["c0"], check_freq=False)


@quick
@given(frames, st.permutations(range(4)))
def test_any_order_agrees_and_moved_labels_do_not(frame, order):
    close(frame.iloc[order, ::-1], frame)
    close(frame["c0"].iloc[order], frame["c0"])
    if order != sorted(order):
        with pytest.raises(Failure):
            close(frame.set_axis(frame.index[order]), frame)


@quick
@given(frames, st.integers(0, 999), st.binary(max_size=4))
def test_a_damaged_table_is_a_value_or_garbled(frame, position, damage):
    data = bytearray(pack(frame))
    data[position % len(data) : position % len(data) + 2] = damage
    with suppress(Garbled):
        assert show(unpack(bytes(data), trusted=False))


@pytest.mark.parametrize(
    ("got", "said"),
    [
        (pd.Series({"a": 1.0}), "lacks the label 'b'"),
        (pd.Series({"a": 1.0, "b": 2.0, "c": 0.0}), "extra label 'c'"),
        (pd.Series([1.0, 2.0]), "lacks the label 'a'"),
        (pd.Series({"a": 1.0, "b": np.nan}), "missing entries"),
        (3.0, "should be a Series"),
    ],
)
def test_a_wrong_series_is_told_what_differs(got, said):
    with pytest.raises(Failure, match=said):
        close(got, pd.Series({"a": 1.0, "b": 2.0}))


TIMES = [
    [date(2026, 5, 1), datetime(2026, 5, 1), np.datetime64("2026-05-01"), pd.Timestamp("2026-05-01")],
    [datetime(2026, 5, 1, tzinfo=timezone.utc), datetime(2026, 5, 1, 2, tzinfo=ZoneInfo("Europe/Berlin"))],
    [pd.Timestamp("2026-05-01 00:00:00.000000001"), np.datetime64("2026-05-01T00:00:00.000000001")],
    [timedelta(hours=-1), np.timedelta64(-60, "m"), pd.Timedelta("-1h")],
]


def test_times_travel_and_agree_exactly_if_they_mean_the_same():
    every = [(meaning, time) for meaning, times in enumerate(TIMES) for time in times]
    for meaning, time in every:
        assert (type(unpack(pack(time))), unpack(pack(time))) == (type(time), time)
        for other_meaning, other in every:
            if meaning == other_meaning:
                close(other, time)
            else:
                with pytest.raises(Failure):
                    close(other, time)
    close(unpack(pack(DAYS)), DAYS.to_numpy())


def test_a_dict_is_shown_without_cutting_an_array():
    text = show({name: np.arange(30) / 7 for name in "abcdefgh"})
    assert text.count("[") == text.count("]") > 1 and text.endswith("...}")
