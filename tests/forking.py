"""Run `formscout` in forks of a process that has done its imports, which cost more than most commands do.

Each command still has a process of its own, with its own environment, signals, reactor and exit status.
"""

import gc
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from importlib import import_module, reload
from pathlib import Path
from select import select

_PRELOADED = ["alembic.command", "formscout.cli.crawling", "formscout.cli.results", "crawler.settings"]
_PRELOADED += ["formscout.cli.sites", "formscout.cli.changes", "crawler.scheduler", "crawler.downloader"]
_PRELOADED += ["crawler.download.handler", "sqlalchemy.dialects.sqlite", "crawler.extensions.feed_exports"]
_PRELOADED += ["pydantic.fields", "pydantic.type_adapter"]
_PRELOADED_EXTRAS = ["psycopg", "sqlalchemy.dialects.postgresql", "crawler.render.handler", "apprise"]


class Forker:
    def __init__(self, server):
        self._server = server

    def run(self, words, cwd, timeout):
        """Like `subprocess.run` with captured text, in the present environment."""
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, "stdout"), Path(folder, "stderr")]
            order = {"words": words, "cwd": str(cwd), "env": dict(os.environ), "outputs": list(map(str, outputs))}
            self._server.stdin.write(f"{json.dumps(order)}\n".encode())
            child = self._read_number()
            try:
                if not select([self._server.stdout], [], [], timeout)[0]:
                    raise subprocess.TimeoutExpired(words, timeout, stderr=outputs[1].read_bytes())
            except BaseException:
                os.kill(child, signal.SIGKILL)
                raise
            finally:
                status = self._read_number()
            return subprocess.CompletedProcess(words, status, *(output.read_text("utf-8") for output in outputs))

    def _read_number(self):
        return int(self._server.stdout.readline())


@contextmanager
def forker():
    command = [sys.executable, "-P", __file__]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen(command, **pipes) as server:
        yield Forker(server)


def _preload():
    for name in _PRELOADED:
        import_module(name)
    with suppress(ImportError):
        for name in _PRELOADED_EXTRAS:
            import_module(name)
    # What Scrapy would import for each crawl.
    from scrapy.settings import Settings
    from scrapy.utils.misc import load_object

    settings = Settings()
    settings.setmodule("crawler.settings")
    for kind in ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS", "ITEM_PIPELINES"):
        for path, place in settings.getwithbase(kind).items():
            if place is not None:
                load_object(path)
    _build_vocabularies()
    gc.freeze()


def _build_vocabularies():
    """They are built when a page first needs them, and kept."""
    import chardet

    from recognition.blocks.block_tree import page_notices
    from recognition.judge import judge
    from recognition.meaning.kinds import kind_of
    from recognition.page import parse_page
    from recognition.selling.leads import leads_on
    from recognition.selling.signs import signs_on
    from recognition.topics.folder import load_topic

    html = """<title>Buses 客车</title><a href="http://a.test/">Buy tickets</a><p>Timetable: call us to book.</p>
        <form>From <input name="from"> To <input name="to"> Date <input name="day"><button>Search</button></form>"""
    page, topic = parse_page(html, url="http://b.test/"), load_topic("ticketing")
    judge(page, topic), kind_of(page), leads_on(page, topic), signs_on(page, topic, True), page_notices(page, page.url)
    chardet.detect(html.encode())


def _serve():
    """Answer each order with its fork's process id, and then with its exit status. A fork returns its order."""
    for line in sys.stdin:
        child = os.fork()
        if child == 0:
            return json.loads(line)
        print(child, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
    sys.exit()


def _become_command(words, cwd, env, outputs):
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for number, path in enumerate(outputs, start=1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    reload(sys.modules["crawler.settings"])  # it reads the environment
    sys.argv = ["formscout", *words]
    import_module("formscout.cli").main()


if __name__ == "__main__":
    _preload()
    _become_command(**_serve())
