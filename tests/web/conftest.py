import shutil
import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from formscout.web.access import Access
from formscout.web.app import create_app
from tests.needs import need
from tests.querying.rows import add_sample
from tests.servers import launch


@contextmanager
def running(database, access):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        app = create_app(database, access)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            with httpx.Client(base_url=address, timeout=60, trust_env=False) as client:  # a proxy is for the crawls
                yield client
        finally:
            server.should_exit = server.force_exit = True
            thread.join()
            app.state.crawls.stop()


@pytest.fixture
def serve():
    """Starts a real server on a database, and gives a client for it."""
    with ExitStack() as stack:
        yield lambda database, **access: stack.enter_context(running(database, Access(**access)))


@pytest.fixture
def served_database(request):
    """Both databases in turn for a test that uses the `database` fixture, else SQLite."""
    return request.getfixturevalue("database" if "database" in request.fixturenames else "sqlite")


@pytest.fixture
def empty_site(served_database, serve):
    return serve(served_database)


@pytest.fixture
def site(served_database, empty_site):
    add_sample(served_database)
    return empty_site


@pytest.fixture(scope="module")
def chromium():
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    api = pytest.importorskip("playwright.sync_api")
    api.expect.set_options(timeout=30_000)
    with api.sync_playwright() as playwright:
        yield launch(playwright, program)


@pytest.fixture
def tab(chromium, empty_site):
    """A browser on the site. The test fails on a script error, a refused resource or a request to another host."""
    origin, complaints = str(empty_site.base_url), []
    context = chromium.new_context(base_url=origin, proxy={"server": origin, "bypass": "127.0.0.1"})
    page = context.new_page()
    page.on("pageerror", complaints.append)
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or complaints.append(request.url))
    yield page
    context.close()
    assert complaints == []
