from tests.compatibility.surface import SNAPSHOT, surface


def test_the_public_surface_is_the_frozen_one():
    frozen, now = set(SNAPSHOT.read_text().splitlines()), set(surface())
    assert not frozen - now, "a release promised these"
    assert not now - frozen, "to promise these too, run: python -m tests.compatibility.surface"
