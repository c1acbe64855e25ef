"""The browsers, which are the system's own. Playwright drives only Chromium.

One that is missing is skipped, except that CI needs Chromium. To run Firefox and WebKit on Debian:

    apt-get install firefox-esr webkit2gtk-driver xvfb xauth
    pip install marionette-driver selenium
    xvfb-run -a pytest tests/display/page -k "firefox or webkit"
"""

import os
import shutil
import warnings
from types import SimpleNamespace

import pytest
from playwright.sync_api import sync_playwright

SIZE = {"width": 700, "height": 600}
PATIENCE_SECONDS = 60
# Firefox then calls none of its own services.
OFFLINE_FIREFOX = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
}
OFFLINE_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def program(*names, give_up=pytest.skip):
    path = next(filter(None, map(shutil.which, names)), None)
    return path or give_up(f"The page is not tested in this browser: no {names[0]} is on PATH.")


@pytest.fixture(scope="module")
def chromium():
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    path = program("chromium", "chromium-browser", "google-chrome", give_up=give_up)
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", *OFFLINE_CHROMIUM]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = os.path.realpath(program("firefox-esr", "firefox"))  # Marionette reads its folder.
    marionette = pytest.importorskip("marionette_driver.marionette")
    keys = pytest.importorskip("marionette_driver.keys").Keys
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    browser = marionette.Marionette(
        bin=path, port=0, headless=True, prefs=OFFLINE_FIREFOX, gecko_log=log
    )
    browser.start_session({"timeouts": {"implicit": 1000 * PATIENCE_SECONDS}})

    def type_key(key):
        browser.actions.sequence("key", "keyboard").send_keys(key).perform()

    def call(function, element):
        return browser.execute_script(f"return ({function})(arguments[0])", [element])

    yield DrivenTab(browser.navigate, browser.find_element, type_key, keys, call)
    browser.cleanup()


@pytest.fixture(scope="module")
def webkit():
    driver = program("WebKitWebDriver")
    webdriver = pytest.importorskip("selenium.webdriver")
    if "DISPLAY" not in os.environ:
        pytest.skip("WebKit needs a display, such as that of xvfb-run.")
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Selenium's own.
        browser = webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver))
    browser.implicitly_wait(PATIENCE_SECONDS)

    def type_key(key):
        webdriver.ActionChains(browser).send_keys(key).perform()

    def call(function, element):
        return browser.execute_script(f"return ({function})(arguments[0])", element)

    yield DrivenTab(browser.get, browser.find_element, type_key, webdriver.Keys, call)
    browser.quit()


@pytest.fixture
def tab(request):
    """By default Chromium's, on a touch screen, where any error or use of the network fails."""
    name = getattr(request, "param", "chromium")
    browser = request.getfixturevalue(name)
    if name != "chromium":
        yield browser
        return
    tab, faults = browser.new_page(viewport=SIZE, offline=True, has_touch=True), []
    tab.set_default_timeout(1000 * PATIENCE_SECONDS)
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: message.type == "error" and faults.append(message))
    tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield tab
    tab.close()
    assert faults == []


class DrivenTab:
    """As much of Playwright's `Page` as the tests for every browser use, from another driver."""

    def __init__(self, goto, find, type_key, keys, call):
        self.goto, self._find, self._call = goto, find, call
        self._type_key, self._keys = type_key, keys
        self.keyboard = SimpleNamespace(press=self._press)

    def _press(self, key):
        is_named = len(key) > 1
        self._type_key(getattr(self._keys, key.removeprefix("Arrow").upper()) if is_named else key)

    def locator(self, selector):
        found = self._find("css selector", selector)  # This waits for it.
        return SimpleNamespace(
            wait_for=lambda: None,
            click=found.click,
            is_visible=found.is_displayed,
            inner_text=lambda: found.get_property("innerText"),
            input_value=lambda: found.get_property("value"),
            evaluate=lambda function: self._call(function, found),
        )
