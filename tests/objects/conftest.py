import pytest


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CUBIND_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.delenv("CUBIND_CACHE_MB", raising=False)
    return tmp_path / "cache" / "kernels"
