import contextlib
import shutil
import time
from functools import partial

from selenium import webdriver
from selenium.common import exceptions
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from Tests.testbed import free_port, wait_for

# Controls are found as a screen reader names them. An open dialog hides the rest.
FIND = """
const [name] = arguments, root = [...document.querySelectorAll("dialog[open]")].pop() ?? document;
return [...root.querySelectorAll("a, button, input, select")].find((control) => {
  const label = control.ariaLabel ?? control.labels?.[0]?.innerText ?? control.innerText;
  return control.checkVisibility() && !control.disabled && label.split(/\\n|: drag/)
    .some((line) => line.trim() === name);
});
"""
PASSING = (exceptions.StaleElementReferenceException, exceptions.ElementClickInterceptedException)


class Browser:
    """Headless Chromium, which can reach nothing but loopback."""

    def __init__(self, address, width, height, touch):
        options = webdriver.ChromeOptions()
        for argument in "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1":
            options.add_argument(argument)
        metrics = {"width": width, "height": height, "pixelRatio": 2 if touch else 1, "touch": touch, "mobile": touch}
        options.add_experimental_option("mobileEmulation", {"deviceMetrics": metrics})
        service = Service(shutil.which("chromedriver"), port=free_port())
        self.driver = webdriver.Chrome(service=service, options=options)
        self.address = address
        self.touch = touch

    def open(self, screen=""):
        self.driver.get(f"{self.address}/{screen and '#/' + screen}")

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    @property
    def text(self):
        return self.driver.find_element(By.TAG_NAME, "body").text

    @property
    def screen(self):
        return self.script("return document.body.dataset.screen")

    @property
    def titles(self):
        """Of the rows and tiles that are drawn."""
        return self.script("return [...document.querySelectorAll('.list .title')].map((title) => title.textContent)")

    def find(self, name):
        return wait_for(lambda: self.script(FIND, name), lambda: f"a control named {name!r} in:\n{self.text}")

    def press(self, *names):
        for name in names:
            self._use(name, lambda control: control.click())

    def type(self, name, keys):
        self._use(name, lambda control: control.send_keys(keys))

    def choose(self, name, option):
        self._use(name, lambda control: Select(control).select_by_visible_text(option))

    def see_focus_on(self, name):
        wait_for(lambda: self.script(FIND, name) == self.driver.switch_to.active_element, f"the focus on {name!r}")

    def see(self, text):
        wait_for(lambda: text in self.text, lambda: f"{text!r} in:\n{self.text}")

    def see_titles(self, *titles):
        wait_for(lambda: self.titles == list(titles), lambda: f"{titles}, not {self.titles}")

    def drag(self, name, down):
        """With a finger on a phone, and otherwise with the mouse."""
        box = self._use(name, partial(self.script, "return arguments[0].getBoundingClientRect().toJSON()"))
        x = box["x"] + box["width"] / 2
        y = box["y"] + box["height"] / 2
        steps = [("touchStart", "mousePressed", 0), *(("touchMove", "mouseMoved", n / 4) for n in range(1, 5))]
        for touch, mouse, share in [*steps, ("touchEnd", "mouseReleased", 1)]:
            point = {"x": x, "y": y + down * share}
            if self.touch:
                points = [] if touch == "touchEnd" else [point]
                # The finger rests before it lifts. Otherwise this is a fling, and the next tap only stops that.
                event = {"type": touch, "touchPoints": points, "timestamp": time.time() - (1 if points else 0)}
                self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", event)
            else:
                self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {"type": mouse, "button": "left", **point})

    def complaints(self):
        """Script errors, breaches of the content security policy and failed requests since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]

    def close(self):
        self.driver.quit()

    def _use(self, name, action):
        """Returns the result of `action`. The page may redraw a control between its finding and its use."""

        def attempt():
            with contextlib.suppress(*PASSING):
                return [action(self.find(name))]

        return wait_for(attempt, f"{name!r} to take input")[0]
