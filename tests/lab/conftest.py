import pytest
from lab_driver import CHROMIUM, Server, Tab, chromium


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("lab")) as started:
        yield started


@pytest.fixture
def tab(browser, server):
    """No test may leave a traceback, a fault in the page, or a request to anywhere else."""
    logged = len(server.log.read_text())
    opened = Tab(browser, server)
    yield opened
    if opened.button("Pause").is_visible():
        opened.pause()
    opened.page.close()
    assert opened.faults == []
    assert "Traceback" not in server.log.read_text()[logged:]
    assert [url for url in opened.requests if not url.startswith((server.address, "data:"))] == []
