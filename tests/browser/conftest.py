import pytest

from tests.browser import driver

# `make test` runs these files. The other browser tests are long, and run in .ci/run.
QUICK = {"test_live.py", "test_sharing.py"}


def pytest_itemcollected(item):
    if item.path.name not in QUICK:
        item.add_marker(pytest.mark.long)


@pytest.fixture(scope="session")
def url():
    with driver.server() as (address, _):
        yield address


@pytest.fixture(autouse=True)
def close_tabs(browser):
    yield
    for context in browser.contexts:
        context.close()
