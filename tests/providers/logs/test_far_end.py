import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ifixai_providers.logs.reading import _far_end

TEXTS = st.text('a"\\{}[]\n', max_size=8)
VALUES = st.recursive(TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner))


@given(VALUES, st.integers(1, 9))
def test_a_value_runs_past_every_size_below_its_own(value, piece):
    text = json.dumps(value).encode()
    file = io.BytesIO(b"[" + text + b', "more", {}]')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_far_end, "_PIECE", piece)
        assert _far_end.runs_past(file, 1, len(text) - 1)
        assert not _far_end.runs_past(file, 1, len(text))
