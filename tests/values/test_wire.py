import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from grader.values.wire import Garbled, pack, unpack

quick = settings(derandomize=True, max_examples=150, deadline=None, database=None)
dtypes = st.sampled_from(["?", "i1", "u2", "i8", "f2", "f4", "f8", "c16"])
atoms = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(),
    st.sets(st.integers(), max_size=1),
    arrays.arrays(dtypes, arrays.array_shapes(min_side=0, max_side=3)).map(np.transpose),
)
values = st.recursive(
    atoms, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner), max_leaves=8
)


@quick
@given(values)
def test_plain_data_comes_back_as_it_went(value):
    assert repr(unpack(pack(value))) == repr(value)


@quick
@given(values, st.integers(0, 999), st.binary(max_size=6))
def test_a_damaged_message_is_plain_data_or_garbled(value, position, damage):
    data = bytearray(pack(value))
    data[position % len(data) : position % len(data) + 3] = damage
    try:
        pack(unpack(bytes(data)))
    except Garbled as error:
        assert "reply" in str(error)


def test_one_buffer_cannot_stand_for_many_arrays():
    array = {b"\xff": ["array", "<f8", [100], 0]}
    with pytest.raises(Garbled):
        unpack(pack([array, array]) + bytes(800))
    with pytest.raises(Garbled):
        unpack(pack({b"\xff": ["array", "|O", [1], 0]}) + bytes(8))
