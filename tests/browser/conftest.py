import pytest

from tests.browser import driver


@pytest.fixture(scope="session")
def url():
    with driver.server() as (address, _):
        yield address


@pytest.fixture(autouse=True)
def close_tabs(browser):
    yield
    for context in browser.contexts:
        context.close()
