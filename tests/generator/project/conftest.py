import pytest


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The working folder. `defs/a.ods` uses `lib/shared.ods`."""
    files = {
        "defs/a.ods": "dialect a\nuse shared\nop one(x: shared.Word)\n",
        "defs/b.ods": "dialect b\nop two()\n",
        "lib/shared.ods": "alias Word = i32\n",
        "pyproject.toml": (
            '[tool.odsgen]\nsources = ["defs"]\ninclude = ["lib"]\noutput = "out"\n'
        ),
    }
    folder = tmp_path / "my café"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    monkeypatch.chdir(folder)
    return folder
