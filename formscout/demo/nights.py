"""The demo's data folder, and the runs that fill it."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from formscout.demo.proxy import serving
from formscout.demo.sample_web import NIGHTS, documents, write_sheet
from recognition.errors import InputError

SHEET = "stations.xlsx"
_MARK = ".formscout-demo"
_OPTIONS = [f"--seeds={SHEET}", "--delay=0", "--render=never", "--max-time=60"]


@contextmanager
def fresh_folder(folder: Path) -> Iterator[None]:
    """Empty the folder, if an earlier demo made it, and keep other demos out of it."""
    if folder.exists() and not (folder / _MARK).exists() and any(folder.iterdir()):
        raise InputError(f"{folder} holds files that are not the demo's; move them, or set FORMSCOUT_HOME elsewhere")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _MARK).touch()
    try:
        lock = FileLock(folder / ".lock", blocking=False).acquire()
    except Timeout:
        raise InputError("another `formscout demo` is running; stop that one first") from None
    with lock:
        for path in folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            elif path.name not in (_MARK, ".lock"):
                path.unlink()
        yield


def crawl_night(night: int, folder: Path) -> None:
    """Run the command as a user would, with the sample web for its proxy."""
    name = "crawl" if night == 1 else "nightly"
    command = [sys.executable, "-P", "-m", "formscout.demo.earlier", str(NIGHTS[-1] - night), name, *_OPTIONS]
    if night == 1:
        write_sheet(folder / SHEET)
    with sample_environment(night, folder) as environment:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    if done.returncode:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise OSError(f"the demo's `formscout {name}` ended with status {done.returncode}: {last_words}")


@contextmanager
def sample_environment(night: int, folder: Path) -> Iterator[dict[str, str]]:
    """Serve that night's sample web as the proxy, with none of the user's database, search service or notices."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("FORMSCOUT_", "SCRAPY_")) and not name.lower().endswith("_proxy")
    }
    with serving(documents(night)) as proxy:
        yield kept | {"FORMSCOUT_HOME": str(folder), "http_proxy": proxy, "https_proxy": proxy}
