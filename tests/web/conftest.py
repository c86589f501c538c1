import re
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from arcomem.demo import write_crawl
from tests.warcs import response, write_warc
from tests.web.hostile import CONFIGURATION, MODULE, PAGES


@pytest.fixture(scope="session")
def workspace(tmp_path_factory):
    """The index and knowledge base of the demo crawl and a few hostile pages."""
    folder = tmp_path_factory.mktemp("web")
    write_crawl(folder / "crawl")
    write_warc(folder / "crawl/hostile.warc.gz", [response(*page) for page in PAGES])
    (folder / "titles.py").write_text(MODULE)
    (folder / "run.xml").write_text(CONFIGURATION)
    arguments = ["run", "-c", "run.xml", "--input", "crawl", "--workspace", "work"]
    subprocess.run([sys.executable, "-m", "arcomem", *arguments], cwd=folder, check=True)
    return folder / "work"


@pytest.fixture(scope="session")
def serve():
    @contextmanager
    def serve(*arguments):
        command = [sys.executable, "-m", "arcomem", "serve", "--port", "0", *map(str, arguments)]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stderr)
                with httpx.Client(base_url=next(filter(None, found))[0], timeout=600) as client:
                    yield client
            finally:
                server.send_signal(signal.SIGINT)
                assert "Traceback" not in (log := server.stderr.read()), log

    return serve


@pytest.fixture(scope="session")
def client(serve, workspace):
    with serve("--workspace", workspace) as client:
        # Kernels may have to be compiled first, which a browser would not wait for.
        client.get("/search", params={"q": '"sea wall"'}).raise_for_status()
        yield client
