import pytest


@pytest.fixture(autouse=True)
def private_signing_key(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
