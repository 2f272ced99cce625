"""Sources and app keys in the web player."""

import shutil

from rig import make_song, run, wait_for
from rig.witness import LAMB, confirm
from selenium.webdriver.common.keys import Keys


def test_the_first_run_on_a_phone(server, phone, scratch, sample_music):
    disk = scratch / "media/Disk"
    shutil.copytree(sample_music, disk / "old/rips")
    make_song(disk / "Unwanted/1.flac", title="Unwanted")
    server.start(music_directory=None, source_roots=disk.parent)

    phone.open()
    phone.press("Add a folder", "media", "Disk")
    phone.see(str(disk))
    phone.press("Use this folder")
    phone.see("Import all of Disk")
    assert [line.split()[0] for line in server.mpc("mount")] == ["Disk"]
    assert server.mpc("listall") == []

    phone.type("Search folders and files", "bjork post")
    phone.press("Post")
    phone.type("Search folders and files", Keys.BACKSPACE * 10 + "low")
    phone.press("1.mp3", "Import 2 items")
    phone.see_titles("Post", "Trust")
    assert phone.screen == "albums"
    confirm(server, ["Army of Me", "Hyperballad", LAMB], "listall")

    phone.press("Search")
    phone.type("Songs, albums, artists", "hyperbalad")
    phone.see_titles("Hyperballad")
    phone.press("Hyperballad")
    confirm(server, ["Hyperballad"], "current")
    phone.press("Library", "Back", "Songs", f"More for {LAMB}", "Add to queue", "More for Army of Me", "Play next")
    confirm(server, ["Army of Me", "Hyperballad", "Army of Me", LAMB], "playlist")
    server.mpc("del", 1)
    confirm(server, ["Hyperballad", "Army of Me", LAMB], "playlist")

    phone.press("Open the player", "Up Next")
    phone.see_titles("Hyperballad", "Army of Me", LAMB)
    phone.drag(f"Reorder {LAMB}", down=-120)
    confirm(server, [LAMB, "Hyperballad", "Army of Me"], "playlist")
    phone.see_titles(LAMB, "Hyperballad", "Army of Me")

    phone.press("Save as a playlist")
    phone.type("Name", "Evening\n")
    confirm(server, ["Evening"], "lsplaylists")
    confirm(server, [LAMB, "Hyperballad", "Army of Me"], "playlist", "Evening")
    phone.driver.back()
    wait_for(lambda: phone.screen == "songs")
    assert phone.complaints() == []


def test_a_source_shows_its_state_and_is_copied_rescanned_and_removed(server, phone, scratch):
    disk = make_song(scratch / "media/Disk/1.flac", title="One").parent
    (disk / "broken.flac").write_text("no music")
    client = server.start(music_directory=None, source_roots=disk.parent)
    client("mount", "Disk", disk)
    phone.open("sources")
    phone.press("1 file skipped")
    phone.see("Disk/broken.flac")
    phone.see("no FLAC header")
    phone.reload()
    make_song(disk / "2.flac", title="Two")
    phone.press("Rescan")
    phone.see("2 songs · Scanned")
    phone.see_no("Scanning")
    phone.press("Keep a copy on the server")
    phone.see("2 files copied")
    disk.rename(scratch / "unplugged")
    phone.see("Unreachable")
    phone.press("Remove", "Remove")
    phone.see("Bring in your music")
    assert client("listmounts") == []


def test_a_scan_shows_its_progress(server, faults, songs, phone):
    faults.set("hang_open", server.music / songs[2])
    server.start(scanned=False)
    phone.open("sources")
    phone.see("of 3 files")
    faults.clear("hang_open")
    phone.see("3 songs · Scanned")
    phone.see_no("of 3 files")


def test_a_source_keeps_its_controls_while_a_scan_changes_it(server, faults, songs, desktop):
    faults.set("hang_open", server.music / songs[2])
    server.start(scanned=False)
    desktop.open("sources")
    desktop.see("Not scanned yet")
    desktop.script("arguments[0].focus()", desktop.find("Rescan"))
    faults.clear("hang_open")
    desktop.see("3 songs · Scanned")
    desktop.see_focus_on("Rescan")


def test_a_folder_is_unimported_and_comes_back_with_its_ratings(server, songs, phone, client):
    client("sticker", "set", "song", songs[2], "rating", 6)
    phone.open()
    phone.press("Settings", "Sources", "Choose music", "Low", "Un-import", "Un-import")
    phone.see("2 songs · Scanned")
    confirm(server, ["Army of Me", "Hyperballad"], "listall")
    phone.press("Choose music", "Low", "Import 1 item")
    phone.see_titles("Post", "Trust")
    assert client("sticker", "get", "song", songs[2], "rating").values("sticker") == ["rating=6"]


def test_a_key_is_made_with_all_that_an_app_needs_and_revoked(server, web, phone, client):
    phone.open("settings")
    phone.press("App keys", "New key")
    phone.type("Name", "no spaces\n")
    phone.see("a-z A-Z 0-9")
    phone.type("Name", "ada-phone\n")
    address, name, secret = (phone.value_of(label) for label in ("Address", "User name", "Password"))
    ping = f"{address}/rest/ping?u={name}&p={secret}"
    assert address == web and 'status="ok"' in run("curl", "-s", "--noproxy", "*", ping)
    phone.press("Done", "Revoke ada-phone", "Revoke")
    phone.see("No app has a key yet")
    assert 'status="failed"' in run("curl", "-s", "--noproxy", "*", ping)
