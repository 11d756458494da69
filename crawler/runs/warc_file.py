"""The check on a file that a run is to add its pages to."""

from pathlib import Path

from recognition.errors import InputError

_START_BY_ENDING = {".warc": b"WARC/", ".warc.gz": b"\x1f\x8b"}


def checked_archive(name: str) -> str:
    """Return the file's absolute path. Refuse now what would fail later, or would spoil a file of another kind."""
    path = Path(name).expanduser().absolute()
    start = next((start for ending, start in _START_BY_ENDING.items() if path.name.lower().endswith(ending)), None)
    if start is None:
        raise InputError(f"a web archive's name ends in .warc.gz or .warc, unlike {name}")
    try:
        with path.open("ab+") as file:
            file.seek(0)
            found = file.read(len(start))
    except OSError as error:
        raise InputError(f"cannot write {name}: {error.strerror}") from None
    if found not in (b"", start):
        raise InputError(f"{name} holds something other than its name says, so no pages are added to it")
    return str(path)
