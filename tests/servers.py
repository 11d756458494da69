"""Real database servers and browsers, started for the tests on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.needs import need


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def postgres():
    """Yields a server's URL, less the database's name."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))
    control = need(debian[-1] if debian else shutil.which("pg_ctl"), "PostgreSQL's server")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*words):
            command = [control, "-D", f"{folder}/data", *words]
            subprocess.run(command, check=True, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        pg_ctl("init", "-o", "--auth=trust --username=formscout --encoding=UTF8 --no-locale --no-sync")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-p {port} -k {folder} -h 127.0.0.1 -c fsync=off")
        try:
            yield f"postgresql://formscout@127.0.0.1:{port}"
        finally:
            pg_ctl("stop", "-m", "immediate")


class Redis:
    """It keeps nothing on disk, so a restart loses every message."""

    def __init__(self):
        self._program, self._port = need(shutil.which("redis-server"), "Redis's server"), free_port()
        self.url = f"redis://127.0.0.1:{self._port}/0"

    def __enter__(self):
        command = [self._program, "--bind", "127.0.0.1", "--port", str(self._port), "--save", ""]
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        for _ in range(200):
            with suppress(OSError), socket.create_connection(("127.0.0.1", self._port)):
                return self
            time.sleep(0.05)
        raise TimeoutError("Redis did not start")

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def restart(self):
        self.__exit__()
        self.__enter__()


def launch(playwright, program):
    from crawler.render.chromium import LIGHT_BROWSER

    return playwright.chromium.launch(executable_path=program, args=[LIGHT_BROWSER])
