import pytest

from tests.support.toy import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    """An empty working folder, with the toy provider installed."""
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    installed = Site(tmp_path / "site", monkeypatch)
    yield installed
    installed.forget()
