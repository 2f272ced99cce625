"""Chromium and WebKit, driven as a person would use them."""

import contextlib
import os
import re
import shutil
import socket
import time
from functools import partial
from pathlib import Path

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select
from selenium.webdriver.webkitgtk.options import Options as WebKitOptions

from Tests.testbed import end, free_port, spawn, wait_for
from Tests.testbed.pulseaudio import PulseAudio

ROOT = Path(__file__).parents[3]
PHONE = (390, 844)
DESKTOP = (1280, 800)
# Chromium finds this name at 127.0.0.1. Unlike that address, it makes no secure context without TLS.
HOST_NAME = "music.test"

# Controls are found as a screen reader names them. An open dialog hides the rest.
FIND = """
const [name] = arguments, root = [...document.querySelectorAll("dialog[open]")].pop() ?? document;
return [...root.querySelectorAll("a, button, input, select")].find((control) => {
  const label = control.ariaLabel ?? control.labels?.[0]?.innerText ?? control.innerText;
  return control.checkVisibility() && !control.disabled && label.split(/\\n|: drag/)
    .some((line) => line.trim() === name);
});
"""
# The page's router has listened first, so it has drawn the screen by then.
AWAIT_ARRIVAL = """
window.hasArrived = location.href === new URL(arguments[0]).href;
addEventListener("hashchange", () => (window.hasArrived = true), { once: true });
"""
# The bars come before the screen, and may have a control of the same name as one of its own.
HAS_LOADED = "return !window.isOldPage && document.readyState === 'complete' && !document.querySelector('main:empty')"
TITLES = "return [...document.querySelectorAll(':is(.list, .tracks) .title')].map((title) => title.textContent)"
AUDIO = """
const { currentTime, paused, volume, src, readyState } = document.querySelector("audio");
return { time: currentTime, volume, source: src, sounds: !paused && readyState > 1 && currentTime > 0 };
"""
HOLD_NEXT_REQUEST = """
const [text] = arguments, plainFetch = fetch;
window.releaseRequest = undefined;
window.fetch = async (path, options) => {
  if (!window.releaseRequest && String(options?.body).includes(text))
    await new Promise((resolve) => (window.releaseRequest = resolve));
  return plainFetch(path, options);
};
"""
AXE = """
const [done] = arguments;
axe.run().then(({ violations }) => done(violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
  .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`))));
"""
PASSING = (
    exceptions.StaleElementReferenceException,
    exceptions.ElementClickInterceptedException,
    exceptions.ElementNotInteractableException,
)


class Browser:
    """What both engines do alike. Each has `driver`, `complaints` and `close` too."""

    def __init__(self, address):
        self.address = address

    def open(self, screen=""):
        """Goes to a screen. A page that is open already stays loaded, unless no screen is named."""
        address = f"{self.address}/{screen and '#/' + screen}"
        if not screen or self.script("return location.href.split('#')[0]") != f"{self.address}/":
            return self._replace_page(self.driver.get, address)
        self.script(AWAIT_ARRIVAL, address)
        self.driver.get(address)
        wait_for(lambda: self.script("return window.hasArrived"), f"the screen {screen!r}")

    def reload(self):
        self._replace_page(self.driver.refresh)

    def leave(self):
        self._replace_page(self.driver.get, "about:blank")

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    @property
    def text(self):
        return self.script("return document.body.innerText")

    @property
    def screen(self):
        return self.script("return document.body.dataset.screen")

    @property
    def titles(self):
        """Of the rows and tiles that are drawn."""
        return self.script(TITLES)

    @property
    def audio(self):
        """The page's audio element: its `time`, `volume` and `source`, and whether it `sounds`."""
        return self.script(AUDIO)

    @contextlib.contextmanager
    def holding(self, text):
        """Keeps the next request that has this text waiting, as a slow network would."""
        self.script(HOLD_NEXT_REQUEST, text)
        yield
        wait_for(lambda: self.script("return Boolean(window.releaseRequest)"), f"a request with {text!r}")
        self.script("window.releaseRequest()")

    def offers(self, name):
        return self.script(FIND, name) is not None

    def find(self, name):
        return wait_for(lambda: self.script(FIND, name), lambda: f"a control named {name!r} in:\n{self.text}")

    def press(self, *names):
        for name in names:
            self._use(name, self._click)

    def type(self, name, keys):
        self._use(name, lambda control: control.send_keys(keys.replace("\n", Keys.ENTER)))

    def strike(self, keys):
        """Types wherever the focus is."""
        ActionChains(self.driver).send_keys(keys).perform()

    def choose(self, name, option):
        self._use(name, lambda control: Select(control).select_by_visible_text(option))

    def see_focus_on(self, name):
        wait_for(lambda: self.script(FIND, name) == self.driver.switch_to.active_element, f"the focus on {name!r}")

    def see(self, text):
        wait_for(lambda: text in self.text, lambda: f"{text!r} in:\n{self.text}")

    def see_no(self, text):
        wait_for(lambda: text not in self.text, lambda: f"no {text!r} in:\n{self.text}")

    def see_titles(self, *titles):
        wait_for(lambda: self.titles == list(titles), lambda: f"{titles}, not {self.titles}")

    def see_pressed(self, name, is_pressed=True):
        def state():
            return self._use(name, lambda control: control.get_attribute("aria-pressed"))

        wait_for(lambda: state() == str(is_pressed).lower(), f"{name!r} to be pressed or not: {is_pressed}")

    def hear(self, title):
        """Waits until this browser plays that song itself."""

        def is_heard():
            return self.driver.title.split(" · ")[0] == title and self.audio["sounds"]

        wait_for(is_heard, lambda: f"{title!r}, not {self.driver.title!r} with {self.audio} in:\n{self.text}")

    def play_here(self):
        self.press("Play on: Speakers", "This device")
        self.find("Play on: This device")

    def value_of(self, name):
        return self._use(name, lambda control: control.get_property("value"))

    def slide(self, name, value, event="input"):
        move = "const [bar, to, event] = arguments; bar.value = to; bar.dispatchEvent(new Event(event))"
        self._use(name, lambda control: self.script(move, control, value, event))

    def seek(self, seconds):
        self.slide("Position", seconds, "change")

    def come_to_rest(self):
        wait_for(lambda: self.script("return document.getAnimations().length === 0"), "the animations to end")

    def drag(self, name, down):
        def pull(control):
            chain = ActionChains(self.driver, duration=20).click_and_hold(control)
            for _ in range(4):
                chain.move_by_offset(0, down // 4)
            chain.release().perform()

        self.come_to_rest()
        self._use(name, pull)

    def accessibility_faults(self):
        """What axe-core finds serious or critical on the screen in view."""
        if self.script("return !window.axe"):
            self.script(next(ROOT.glob(".build/venv/lib/*/*/axe_selenium_python/**/axe.min.js")).read_text())
        return self.driver.execute_async_script(AXE)

    def _replace_page(self, navigate, *arguments):
        """WebKit's driver may return while the old page is still there, and takes input that is then lost."""

        def has_loaded():
            with contextlib.suppress(exceptions.JavascriptException, exceptions.NoSuchFrameException):
                return self.script(HAS_LOADED)

        self.script("window.isOldPage = true")
        navigate(*arguments)
        wait_for(has_loaded, "the new page")

    def _click(self, control):
        # What moves may be gone from under the pointer.
        self.come_to_rest()
        # A bar may lie over the edge of the view.
        self.script("arguments[0].scrollIntoView({ block: 'nearest', inline: 'nearest' })", control)
        control.click()

    def _use(self, name, action):
        """Returns the result of `action`. The page may redraw a control between its finding and its use."""

        def attempt():
            with contextlib.suppress(*PASSING):
                return [action(self.find(name))]

        return wait_for(attempt, f"{name!r} to take input")[0]


class Chromium(Browser):
    """It is headless, and can reach nothing but loopback. Without a sound server, it plays into nothing."""

    def __init__(self, address, size, *arguments, sound_server="unix:/no-sound-server", font_size=16):
        super().__init__(address)
        self.touch = size == PHONE
        options = webdriver.ChromeOptions()
        names = f"--host-resolver-rules=MAP {HOST_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        options.arguments.extend(["--headless", "--no-sandbox", "--no-proxy-server", names, *arguments])
        options.add_experimental_option("prefs", {"webkit.webprefs.default_font_size": font_size})
        metrics = dict(zip(("width", "height"), size, strict=True))
        metrics |= {"pixelRatio": 2 if self.touch else 1, "touch": self.touch, "mobile": self.touch}
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": metrics})
        environment = os.environ | {"PULSE_SERVER": sound_server}
        service = Service(shutil.which("chromedriver"), port=free_port(), env=environment)
        self.driver = webdriver.Chrome(service=service, options=options)

    def use_scheme(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def before_each_page(self, source):
        self.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})

    def drag(self, name, down):
        """With a finger on a phone, and otherwise with the mouse."""
        if not self.touch:
            return super().drag(name, down)
        self.come_to_rest()
        box = self._use(name, partial(self.script, "return arguments[0].getBoundingClientRect().toJSON()"))
        for kind, share in [("touchStart", 0), *(("touchMove", n / 4) for n in range(1, 5)), ("touchEnd", None)]:
            x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
            points = [] if share is None else [{"x": x, "y": y + down * share}]
            # The finger rests before it lifts. Otherwise this is a fling, and the next tap only stops that.
            event = {"type": kind, "touchPoints": points, "timestamp": time.time() - (1 if points else 0)}
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)

    def complaints(self):
        """Script errors, breaches of the content security policy and failed requests since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def close(self):
        self.driver.quit()


class WebKit(Browser):
    """WebKitGTK's MiniBrowser, with a display and a sound server of its own."""

    def __init__(self, address, size, folder, **environment):
        super().__init__(address)
        folder.mkdir()
        self.log = folder / "webkit.log"
        self.complaints_seen = 0
        with contextlib.ExitStack() as stack:
            sound = PulseAudio(folder, "s16le", 44100, for_recording=True)
            stack.callback(end, sound.start())
            environment |= sound.environment | {
                "DISPLAY": self._start_display(folder, stack),
                "HOME": str(folder),
                "PATH": os.environ["PATH"],
                "LC_ALL": "C.UTF-8",
                "NO_AT_BRIDGE": "1",
                "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
            }
            port = free_port()
            stack.callback(end, spawn("WebKitWebDriver", f"--port={port}", log=self.log, env=environment))
            self.driver = wait_for(partial(self._connect, port), lambda: f"WebKit, with:\n{self.log.read_text()}")
            stack.callback(self.driver.quit)
            self.driver.set_window_size(*size)
            self.close = stack.pop_all().close

    @staticmethod
    def _start_display(folder, stack):
        number = folder / "display"
        with open(number, "wb") as file:
            command = ["Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-screen", 0, "1400x1000x24"]
            stack.callback(end, spawn(*command, log=folder / "xvfb.log", stdout=file))
        return ":" + wait_for(lambda: number.read_text().strip(), "the display")

    @staticmethod
    def _connect(port):
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) != 0:
                return None
        options = WebKitOptions()
        options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser")))
        options.arguments.extend(["--automation", "--enable-write-console-messages-to-stdout=true"])
        options.ignore_local_proxy_environment_variables()
        return webdriver.Remote(f"http://127.0.0.1:{port}", options=options)

    def complaints(self):
        """As Chromium's."""
        errors = [line for line in self.log.read_text().splitlines() if re.search(r"CONSOLE \w* ?ERROR", line)]
        seen, self.complaints_seen = self.complaints_seen, len(errors)
        return errors[seen:]
