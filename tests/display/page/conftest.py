"""The browsers, which are the system's own, and the page as a viewer uses it.

Tests run in Chromium. Without it they are skipped, except in CI. Those that do not ask for `tab`
can run in any browser that $BROWSERS names. `make test-browsers` runs them in Firefox and WebKit,
which on Debian need this:

    apt-get install firefox-esr webkit2gtk-driver xvfb xauth
"""

import io
import os
import shutil
import warnings
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

BROWSERS = os.environ.get("BROWSERS", "chromium").split()
SIZE = {"width": 700, "height": 600}
PATIENCE_SECONDS = 60
# Those of the light theme.
COLOURS = {
    "alive": (16, 31, 66),
    "born": (21, 96, 196),
    "died": (204, 106, 0),
    "ring": (194, 24, 122),
    "accent": (43, 95, 199),
    "followed": (11, 128, 67),
}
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


def pytest_generate_tests(metafunc):
    if "page" in metafunc.fixturenames:
        needs_chromium = "tab" in metafunc.fixturenames
        names = [name for name in BROWSERS if name == "chromium" or not needs_chromium]
        # Marionette leaves some sockets and files for the garbage collector to close.
        marks = {"firefox": pytest.mark.filterwarnings("ignore::ResourceWarning")}
        browsers = [pytest.param(name, marks=marks.get(name, ())) for name in names]
        metafunc.parametrize("page", browsers, indirect=True)


def program(*names):
    give_up = pytest.fail if os.environ.get("CI") or "BROWSERS" in os.environ else pytest.skip
    path = next(filter(None, map(shutil.which, names)), None)
    return path or give_up(f"The page is not tested in this browser: no {names[0]} is on PATH.")


@pytest.fixture(scope="module")
def chromium():
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", *OFFLINE_CHROMIUM]
        yield Chromium(playwright.chromium.launch(executable_path=path, args=flags))


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Its own.
        from marionette_driver.marionette import Marionette

    path = os.path.realpath(program("firefox-esr", "firefox"))  # Marionette reads its folder.
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    browser = Marionette(bin=path, port=0, headless=True, prefs=OFFLINE_FIREFOX, gecko_log=log)
    browser.start_session({"timeouts": {"script": 1000 * PATIENCE_SECONDS}})
    browser.set_window_rect(width=700, height=700)
    yield WebDriven(
        browser.navigate,
        lambda script, argument: browser.execute_script(script, [argument], sandbox=None),
        browser.actions.perform,
    )
    browser.cleanup()


@pytest.fixture(scope="module")
def webkit():
    from selenium import webdriver

    service = webdriver.WebKitGTKService(program("WebKitWebDriver"))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # Selenium's own.
        browser = webdriver.WebKitGTK(service=service)
    browser.set_script_timeout(PATIENCE_SECONDS)
    yield WebDriven(
        browser.get,
        browser.execute_script,
        lambda actions: browser.execute("actions", {"actions": actions}),
    )
    browser.quit()


@pytest.fixture
def tab(chromium):
    """Playwright's own `Page`, for what only it can do, such as taking the size of a phone."""
    yield chromium.tab
    chromium.tab.set_viewport_size(SIZE)
    chromium.tab.emulate_media(color_scheme="light")


@pytest.fixture
def page(request, life):
    browser = request.getfixturevalue(request.param)
    yield Page(browser, life)
    assert browser.take_faults() == []


class Chromium:
    """One tab for all tests, on a touch screen. Any error or use of the network is a fault."""

    def __init__(self, browser):
        self.browser, self._faults = browser, []
        # With reduced motion, the view glides only during play, so tests need not wait for it.
        tab = browser.new_page(viewport=SIZE, offline=True, has_touch=True, reduced_motion="reduce")
        tab.set_default_timeout(1000 * PATIENCE_SECONDS)
        note = self._faults.append
        tab.on("pageerror", lambda error: note(error))
        tab.on("console", lambda message: message.type == "error" and note(message))
        tab.on("request", lambda request: request.url.startswith("file:") or note(request))
        self.tab, self.goto, self.run, self.press = tab, tab.goto, tab.evaluate, tab.keyboard.press
        self._session = tab.context.new_cdp_session(tab)

    def take_faults(self):
        faults, self._faults[:] = list(self._faults), []
        return faults

    def mouse(self, path, is_pressed):
        self.tab.mouse.move(*path[0])
        if is_pressed:
            self.tab.mouse.down()
            for point in path[1:]:
                self.tab.mouse.move(*point)
            self.tab.mouse.up()

    def touch(self, paths):
        for step, points in enumerate([*zip(*paths, strict=True), ()]):
            kind = "touchStart" if step == 0 else "touchMove" if points else "touchEnd"
            fingers = [{"x": x, "y": y} for x, y in points]
            self._session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})


class WebDriven:
    """The same for a browser that takes the actions of the WebDriver standard."""

    def __init__(self, goto, execute, perform):
        self._goto, self._execute, self._perform = goto, execute, perform

    def goto(self, address):
        self._goto(address)
        self.run("""() => {
            window.faults = [];
            onerror = onunhandledrejection = (fault) => faults.push(String(fault.reason ?? fault));
        }""")

    def take_faults(self):
        return self.run("() => window.faults?.splice(0) ?? []")

    def run(self, function, argument=None):
        return self._execute(f"return ({function})(arguments[0])", argument)

    def press(self, keys):
        from selenium.webdriver import Keys

        codes = [
            getattr(Keys, key.removeprefix("Arrow").upper()) if len(key) > 1 else key
            for key in (["+"] if keys == "+" else keys.split("+"))
        ]
        actions = [{"type": "keyDown", "value": code} for code in codes]
        actions += [{"type": "keyUp", "value": code} for code in reversed(codes)]
        self._perform([{"type": "key", "id": "keyboard", "actions": actions}])

    def mouse(self, path, is_pressed):
        self._perform([self._pointer("mouse", 0, path, is_pressed)])

    def touch(self, paths):
        self._perform([self._pointer("touch", n, path, True) for n, path in enumerate(paths)])

    def _pointer(self, kind, number, path, is_pressed):
        actions = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in path]
        if is_pressed:
            actions.insert(1, {"type": "pointerDown", "button": 0})
            actions.append({"type": "pointerUp", "button": 0})
        device = {"type": "pointer", "id": f"{kind}{number}", "parameters": {"pointerType": kind}}
        return device | {"actions": actions}


class Page:
    """What a viewer does and sees. Whatever is read waits for the page to come to rest."""

    # The cells in the top left and bottom right of the board, as the page names them to a mouse.
    CORNERS = """() => {
        const board = document.querySelector("#board");
        const { left, top, right, bottom } = board.getBoundingClientRect();
        return [[left, top], [right, bottom]].flatMap(([clientX, clientY]) => {
            const move = { clientX, clientY, pointerType: "mouse", pointerId: 99 };
            board.dispatchEvent(new PointerEvent("pointermove", move));
            return document.querySelector("#pointed").textContent.match(/-?\\d+/g).map(Number);
        });
    }"""

    PIXEL_OF = """(board, cell) => {
        const { left, top, right, bottom } = board.getBoundingClientRect();
        const named = (clientX, clientY) => {
            const move = { clientX, clientY, pointerType: "mouse", pointerId: 99 };
            board.dispatchEvent(new PointerEvent("pointermove", move));
            return document.querySelector("#pointed").textContent.match(/-?\\d+/g).map(Number);
        };
        return [[left, right], [top, bottom]].map(([start, end], axis) => {
            const pixels = Array.from({ length: end - start }, (_, n) => Math.ceil(start) + n);
            const own = pixels.filter((pixel) => named(pixel, pixel)[axis] === cell[axis]);
            return own[own.length >> 1];
        });
    }"""

    def __init__(self, browser, life):
        self._browser, self._life, self._opened = browser, life, 0

    def open(self, options=""):
        self._opened += 1
        file = Path(f"page{self._opened}.html")
        self._life(f"replay {options} -o {file}")
        self._browser.goto(file.resolve().as_uri())
        self.wait_for("body")

    def wait_for(self, selector, function="() => null"):
        """The value of a function of an element, once it is there and the page is at rest."""
        script = f"""async (selector) => {{
            const find = () => document.body.getAttribute("aria-busy") === "false"
                && document.querySelector(selector);
            while (!find()) await new Promise(requestAnimationFrame);
            return ({function})(find());
        }}"""
        return self._browser.run(script, selector)

    def press(self, *keys):
        for key in keys:
            self._browser.press(key)
            self.wait_for("body")

    def go_to(self, typed):
        for key in "g", *str(typed), "Enter":
            self._browser.press(key)

    def play_to(self, frame):
        self.click("#play")
        self.wait_for(f"body:has(#timeline[aria-valuenow='{frame}']) #play[title=Play]")

    def box(self, selector):
        """The left, top, right and bottom of an element."""
        sides = "({left, top, right, bottom}) => [left, top, right, bottom]"
        return self.wait_for(selector, f"each => ({sides})(each.getBoundingClientRect())")

    def point(self, selector, across=0.5, down=0.5):
        left, top, right, bottom = self.box(selector)
        return round(left + across * (right - left)), round(top + down * (bottom - top))

    def hover(self, *where):
        self._browser.mouse([self.point(*where)], is_pressed=False)

    def click(self, *where):
        self.drag(self.point(*where))

    def drag(self, *path):
        self._browser.mouse(path, is_pressed=True)

    def tap(self, *where):
        self.touch([self.point(*where)])

    def touch(self, *paths):
        """Each finger goes down, along its path, and up."""
        self._browser.touch(paths)

    def text(self, selector):
        return self.wait_for(selector, "each => each.innerText").strip()

    def is_visible(self, selector):
        return self.wait_for(selector, "each => each.getClientRects().length > 0")

    def is_pressed(self, selector):
        return self.wait_for(selector, "each => each.getAttribute('aria-pressed')") == "true"

    @property
    def generation(self):
        return self.wait_for("#generation", "field => field.value")

    @property
    def corners(self):
        return self.wait_for("body", self.CORNERS)

    @property
    def centre(self):
        left, top, right, bottom = self.corners
        return np.array([left + right + 1, top + bottom + 1]) / 2

    @property
    def width(self):
        """In cells."""
        left, _, right, _ = self.corners
        return right - left

    def pixel_of(self, cell):
        """Where on the screen the middle of a cell is, as the page names cells to a mouse."""
        return self.wait_for("#board", f"board => ({self.PIXEL_OF})(board, {list(cell)})")

    def picture(self, canvas="#board"):
        address = self.wait_for(canvas, "canvas => canvas.toDataURL()")
        return Image.open(io.BytesIO(b64decode(address.partition(",")[2])))

    def pixels(self, colour="alive", canvas="#board"):
        """A row of x and y for each pixel of a colour."""
        return np.argwhere(_has_colour(self.picture(canvas), colour))[:, ::-1]

    @property
    def outline(self):
        """The left, top, width and height of the world, around which the canvas is clear."""
        return _outline(self.picture())

    def cells(self, colour="alive", size=(40, 30), corner=(0, 0)):
        """The cells of a world or a region whose middles have a colour."""
        picture = self.picture()
        left, top, width, height = _outline(picture)
        middles = picture.resize(size, Image.NEAREST, (left, top, left + width, top + height))
        places = np.argwhere(_has_colour(middles, colour)).tolist()
        return {(corner[0] + x, corner[1] + y) for y, x in places}


def _outline(picture):
    left, top, right, bottom = picture.getbbox()
    return left + 1, top + 1, right - left - 2, bottom - top - 2


def _has_colour(picture, colour):
    return (np.array(picture.convert("RGBA")) == (*COLOURS[colour], 255)).all(axis=2)
