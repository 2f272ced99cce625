"""Installing the web player, and taking music along."""

import base64
import hashlib
import signal

from rig import encode, make_song, run, wait_for
from rig.browser import HOST_NAME, PHONE
from rig.station import make_certificate
from rig.witness import LAMB, has_sticker

IS_INSTALLED = "return Boolean(navigator.serviceWorker.controller)"
STORED = (
    "return caches.open('nightjar-downloads').then((cache) => cache.keys()).then((all) => all.map(({ url }) => url))"
)


def stored_songs(browser):
    return sum("/song?" in address for address in browser.script(STORED))


def test_the_page_opens_and_plays_with_the_server_away_and_the_plays_count_later(server, phone):
    for track in "1", "2":
        encode(server.music / f"Trip/{track}.wv", 11, seed=track, title=f"Leg {track}", album="Trip", track=track)
    encode(server.music / "Trip/cover.png", 1, "-frames:v", 1, source="color=size=16x16")
    server.start()
    phone.open("albums")
    phone.press("Trip", "Download to this device")
    phone.see("On this device")
    wait_for(lambda: phone.script(IS_INSTALLED), "the page to be kept")
    server.stop()

    phone.leave()
    phone.open("albums")
    phone.see("Nightjar is away")
    phone.open("album?id=1")
    phone.see_titles("Leg 1", "Leg 2")
    phone.open("home")
    phone.see("On this device")
    phone.press("Trip")
    wait_for(lambda: phone.script("return document.querySelector('.hero img')?.naturalWidth") == 16, "the cover")
    phone.press("Leg 1")
    phone.hear("Leg 1")
    phone.hear("Leg 2")
    phone.press("Pause")
    client = server.start()
    has_sticker(client, "Trip/1.wv", "playCount", "1")


def test_the_page_opens_beside_a_server_that_never_answers(server, phone, client):
    phone.open("albums")
    phone.press("Trust", "Download to this device")
    phone.see("On this device")
    wait_for(lambda: phone.script(IS_INSTALLED), "the page to be kept")
    server.process.send_signal(signal.SIGSTOP)
    try:
        phone.leave()
        phone.open("downloads")
        phone.press("Trust")
        phone.see("Reconnecting")
        phone.press(LAMB)
        phone.hear(LAMB)
    finally:
        server.process.send_signal(signal.SIGCONT)


def test_a_download_names_what_it_lacks_is_updated_and_shares_its_songs(server, songs, scratch, phone, client):
    client("playlistadd", "Mix", "")
    (server.music / songs[2]).rename(scratch / "away.mp3")
    phone.open("playlist?name=Mix")
    phone.see_titles("Army of Me", "Hyperballad", LAMB)
    phone.press("Download to this device")
    phone.see(f"2 of 3 songs downloaded. “{LAMB}”")
    (scratch / "away.mp3").rename(server.music / songs[2])
    phone.press("Downloading", "Update the download")
    phone.see("On this device")
    make_song(server.music / songs[2], seconds=1, title="Shorter")
    server.update(client)
    phone.see("Shorter")
    phone.press("Downloaded", "Update the download")
    size = """const { url } = (await cache.keys()).find(({ url }) => url.endsWith("mp3")) ?? {};
      return url && (await (await cache.match(url))?.blob())?.size"""
    size = f"return caches.open('nightjar-downloads').then(async (cache) => {{ {size} }})"
    wait_for(lambda: phone.script(size) == (server.music / songs[2]).stat().st_size, "the new file")

    phone.open("albums")
    phone.press("Post", "Download to this device")
    phone.see("On this device")
    assert stored_songs(phone) == 3
    phone.open("downloads")
    phone.press("Mix", "More for Mix", "Remove from this device")
    phone.see_titles("Post")
    wait_for(lambda: stored_songs(phone) == 2)


def test_a_playlist_is_downloaded_whole_before_its_songs_show(songs, phone, client):
    client("playlistadd", "Mix", "")
    phone.open("playlists")
    with phone.holding("playlistlength"):
        phone.press("Mix", "Download to this device")
        phone.see("On this device")
    assert stored_songs(phone) == len(songs)


def test_a_full_device_says_so(server, web, chromium):
    make_song(server.music / "Big/1.flac", seconds=60, album="Big")
    server.start()
    phone = chromium(PHONE)
    phone.open("albums")
    phone.driver.execute_cdp_cmd("Storage.overrideQuotaForOrigin", {"origin": web, "quotaSize": 4 << 20})
    phone.press("Big", "Download to this device")
    phone.see("This device has no more room")


def test_without_a_secure_context_the_page_says_why_and_still_plays(server, songs, web, chromium):
    server.start(web_host=HOST_NAME)
    phone = chromium(PHONE)
    phone.address = web.replace("127.0.0.1", HOST_NAME)
    phone.open("albums")
    phone.press("Post", "Download to this device")
    phone.see("web_certificate")
    phone.press("Close")
    phone.play_here()
    phone.press("Hyperballad")
    phone.hear("Hyperballad")
    assert phone.complaints() == []


def test_with_a_trusted_certificate_it_can_be_installed_and_an_untrusted_one_is_named(
    server, songs, web, scratch, chromium
):
    pem = make_certificate(scratch / "web.pem")
    server.start(web_host=HOST_NAME, web_certificate=pem, web_key=pem)
    address = web.replace("http://127.0.0.1", f"https://{HOST_NAME}")
    public_key = run("openssl", "pkey", "-in", pem, "-pubout", "-outform", "der", text=False)
    trust = "--ignore-certificate-errors-spki-list=" + base64.b64encode(hashlib.sha256(public_key).digest()).decode()
    phone = chromium(PHONE, trust)
    phone.address = address
    phone.open("albums")
    phone.press("Post", "Download to this device")
    phone.see("On this device")
    wait_for(lambda: phone.script(IS_INSTALLED), "the page to be kept")
    assert phone.driver.execute_cdp_cmd("Page.getInstallabilityErrors", {})["installabilityErrors"] == []

    wary = chromium(PHONE)
    wary.address = address
    wary.open("downloads")
    wary.script("document.querySelector('#proceed-link').click()")
    wary.see("does not trust the server's certificate")
