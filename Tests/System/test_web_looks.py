"""Every screen of the web player is accessible, and fits its window."""

import pytest
from rig import make_song, wait_for
from rig.browser import DESKTOP, PHONE
from rig.relay import relay_without_policy

# Each address, with a text that shows once its screen is complete, and the controls to press there one by one.
TOUR = [
    ("home", "Favourite songs"),
    ("library", "Recently added"),
    ("albums", "Trust", "Post", "More for Hyperballad", "Correct tags", "Title"),
    ("artists", "2 songs", "Björk"),
    ("songs", "Hyperballad"),
    ("genres", "Classical"),
    ("composers", "Beethoven"),
    ("folders", "Low", "Low"),
    ("playlists", "Mix", "Mix"),
    ("smart", "4 songs"),
    ("favourites", "Hyperballad"),
    ("downloads", "Nothing on this device"),
    ("search?for=bjork", "Army of Me"),
    ("settings", "Even out loudness", "Play on: Speakers"),
    ("keys", "No app has a key", "New key"),
    ("sources", "4 songs", "Choose music"),
    ("add", "Add a folder"),
    ("player", "Symphony", "Lyrics", "Up Next", "Sleep timer"),
]
# What reaches beyond the window's sides, other than in a row that scrolls that way.
OVERHANG = """
return [...document.querySelectorAll("a, button, input, select, h1, h2, p")].filter((part) => {
  const { left, right } = part.getBoundingClientRect();
  return !part.closest(".strip") && (left < -1 || right > innerWidth + 1);
}).map((part) => part.outerHTML);
"""


@pytest.fixture
def tour(server, songs, web):
    """A function that takes a browser through every screen, and gives what `inspect` finds on them."""
    title = "Symphony No. 9 in D minor, Op. 125: IV. Presto – Allegro assai – Allegro assai vivace (alla marcia)"
    make_song(server.music / "9.flac", seconds=30, title=title, genre="Classical", composer="Beethoven", album=title)
    (server.music / "9.lrc").write_text("[00:00.00]Freude\n[00:20.00]schöner Götterfunken\n")
    client = server.start()
    client("playlistadd", "Mix", "")
    client("sticker", "set", "song", songs[1], "like", 2)
    client("add", "9.flac")
    client("add", "Low")
    client("play")
    client("pause", 1)

    def take(browser, inspect):
        found = []
        for address, text, *controls in TOUR:
            browser.open(address)
            wait_for(lambda address=address: browser.screen == address.split("?")[0])
            browser.see(text)
            for control in [None, *controls]:
                if control:
                    browser.press(control)
                browser.come_to_rest()
                found += [(address, control, fault) for fault in inspect()]
        return found

    return take


@pytest.mark.parametrize("size", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_axe_finds_nothing_serious(server, tour, make_browser, size):
    browser = make_browser(size)
    with relay_without_policy(server.settings["web_port"]) as browser.address:
        assert tour(browser, browser.accessibility_faults) == []


def test_axe_finds_nothing_serious_in_the_dark(tour, chromium):
    browser = chromium(DESKTOP)
    browser.use_scheme("dark")
    assert tour(browser, browser.accessibility_faults) == []


def test_a_larger_font_is_obeyed_and_everything_still_fits(tour, chromium):
    phone = chromium(PHONE, font_size=24)
    assert tour(phone, lambda: phone.script(OVERHANG)) == []
    phone.open("songs")
    phone.see("Hyperballad")
    rows = phone.script("return [...document.querySelectorAll('.row')].map((row) => row.getBoundingClientRect())")
    assert [row["height"] for row in rows] == [90] * 4 and rows[1]["top"] == rows[0]["bottom"]
