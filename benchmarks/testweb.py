"""Running commands behind the test webs of the shared folder."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

FORMSCOUT = str(Path(sys.executable).with_name("formscout"))
CRAWL = f"{FORMSCOUT} crawl --seeds {{seeds}} --delay 0 --render never"


def shared_folder(description: str | None) -> Path:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--shared", type=Path, required=True, help="the folder with testweb/ and peers/")
    return parser.parse_args().shared.resolve()


class Bench:
    """One data folder, and the web that commands on it are run behind."""

    def __init__(self, shared: Path, folder: Path) -> None:
        self.shared, self.folder, self.home = shared, folder, folder / "home"
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("FORMSCOUT_")}
        self._environment["FORMSCOUT_HOME"] = str(self.home)

    def run(self, world: str, command: str) -> dict[str, Any]:
        """What the server saw."""
        words = [sys.executable, self.shared / "testweb", *world.split(), "--out", self.folder, "--", *command.split()]
        return json.loads(self._output(words))

    def stock(self, world: str, pages: int) -> dict[str, Any]:
        spider = f"{sys.executable} -m scrapy runspider {self.shared}/peers/stock_spider.py"
        return self.run(world, f"{spider} -a seeds={{seeds}} -s CLOSESPIDER_PAGECOUNT={pages}")

    def rows(self, *words: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self._output([FORMSCOUT, *words, "--format", "jsonl"]).splitlines()]

    def urls(self) -> set[str]:
        return {result["url"] for result in self.rows("results")}

    def truth(self) -> dict[str, Any]:
        return json.loads((self.folder / "truth.json").read_text())

    def requests(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.folder / "requests.jsonl").read_text().splitlines()]

    def _output(self, words: list[Any]) -> str:
        # Away from scrapy.cfg, or the stock spider would get this project's settings.
        done = subprocess.run(words, env=self._environment, cwd=self.folder, capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        return done.stdout


@contextmanager
def fresh(shared: Path) -> Iterator[Bench]:
    with TemporaryDirectory() as folder:
        yield Bench(shared, Path(folder))
