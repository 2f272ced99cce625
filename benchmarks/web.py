"""Time the web player's lists in Chromium at phone size.

Usage: /usr/bin/python3 -m benchmarks.web LIBRARY NIGHTJAR
"""

import statistics
import sys
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from Tests.testbed import free_port

from .servers import temporary_server

SCREENS = {
    f"{name}, by {label}": f"{name}?sort={order}"
    for name, tag in (("artists", "AlbumArtist"), ("albums", "Album"), ("songs", "Title"))
    for label, order in (("name", tag), ("year", "-Date"), ("date added", "-Added"))
} | {
    "home": "home",
    "genres": "genres",
    "composers": "composers",
    "folders": "folders",
    "most played albums": "top?by=frequent",
    "favourite songs": "favourites",
    "a queue of all songs": "queue",
    "search for “the”": "search?for=the",
}
# A screen that asks the server for nothing.
BLANK_SCREEN = "downloads"
# So many songs have a play, and as many a like.
MARKED_SONGS = 2000
# Each time is the median of so many starts of the server.
STARTS = 5

# Ends with the frame after the one that has the new screen's first rows. Home must have all of its own.
# The page keeps a screen that it has shown, so each address gets a parameter that makes it new.
SHOW = """
const [screen, done] = arguments, old = document.querySelector("main > *"), began = performance.now();
location.hash = `#/${screen}${screen.includes("?") ? "&" : "?"}at=${began}`;
const isDrawn = () => screen === "home"
  ? !document.querySelector(".coming") : document.querySelector("[role=listitem]");
const check = () => !old.isConnected && isDrawn()
  ? requestAnimationFrame(() => done(performance.now() - began)) : requestAnimationFrame(check);
check();
"""
# Gives each frame's length, and whether a row was missing at the bottom of the view.
SCROLL = """
const [done] = arguments, view = document.querySelector(".screen"), frames = [];
let last;
const step = (now) => {
  const drawnTo = document.querySelector(".rows").lastElementChild.getBoundingClientRect().bottom;
  if (last) frames.push([now - last, drawnTo < view.getBoundingClientRect().bottom]);
  last = now;
  view.scrollTop += 50;
  frames.length < 300 ? requestAnimationFrame(step) : done(frames);
};
requestAnimationFrame(step);
"""


def main() -> None:
    port = free_port()
    options = webdriver.ChromeOptions()
    options.arguments.extend(["--headless", "--no-sandbox"])
    options.add_experimental_option("mobileEmulation", {"deviceMetrics": {"width": 390, "height": 844}})
    with (
        temporary_server(sys.argv[2], Path(sys.argv[1]), web_port=port) as server,
        webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser,
    ):
        client = server.start()
        client.raw('add ""')
        for song in client("listsongs", "sort", "random", "window", f"0:{MARKED_SONGS}").values("file"):
            client("reportplay", song)
            client("sticker", "set", "song", song, "like", 2)
        print("| List | First after a start | Again | Slowest first |\n| --- | ---: | ---: | ---: |")
        browser.implicitly_wait(30)

        def time_to_show(screen: str) -> float:
            browser.get(f"http://127.0.0.1:{port}/#/{BLANK_SCREEN}")
            browser.find_element("css selector", ".notice")
            return float(browser.execute_async_script(SHOW, screen))

        for name, screen in SCREENS.items():
            first, again = [], []
            for _ in range(STARTS):
                server.stop()
                server.start(scanned=False)
                browser.get("about:blank")
                first.append(time_to_show(screen))
                again.append(time_to_show(screen))
            figures = statistics.median(first), statistics.median(again), max(first)
            print(f"| {name} |", *(f"{figure:.0f} ms |" for figure in figures))
        for screen in "songs?sort=Title", "albums?sort=Album":
            browser.execute_async_script(SHOW, screen)
            frames: list[tuple[float, bool]] = browser.execute_async_script(SCROLL)
            late = sum(length > 25 for length, _ in frames)
            blank = sum(is_blank for _, is_blank in frames)
            print(f"Scrolling {screen}: of {len(frames)} frames, {late} came late and {blank} lacked a row")


if __name__ == "__main__":
    main()
