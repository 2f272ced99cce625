"""The web player in Chromium, with mpc as the witness."""

import shutil

from rig import make_song, output, run, wait_for
from selenium.webdriver.common.keys import Keys

LAMB = 'The "Lamb" \\ Live'


def confirm(server, expected, *arguments):
    def lines():
        return server.mpc("--format=%title%", *arguments)

    wait_for(lambda: lines() == expected, lambda: f"{expected}, not {lines()}")


def reaches(client, **expected):
    wait_for(lambda: expected.items() <= client.status().items(), lambda: f"{expected} in {client.status()}")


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
    phone.press("Songs", f"More for {LAMB}", "Add to queue", "More for Army of Me", "Play next")
    confirm(server, ["Hyperballad", "Army of Me", LAMB], "playlist")

    phone.script("document.querySelector('.mini a').click()")
    phone.press("Queue")
    phone.see_titles("Hyperballad", "Army of Me", LAMB)
    phone.drag(f"Reorder {LAMB}", down=-120)
    confirm(server, [LAMB, "Hyperballad", "Army of Me"], "playlist")
    phone.see_titles(LAMB, "Hyperballad", "Army of Me")

    phone.press("Save")
    phone.type("Name", "Evening\n")
    confirm(server, ["Evening"], "lsplaylists")
    confirm(server, [LAMB, "Hyperballad", "Army of Me"], "playlist", "Evening")
    phone.driver.back()
    wait_for(lambda: phone.screen == "player")
    assert phone.complaints() == []


def test_the_player_controls_and_follows_the_server(server, songs, desktop):
    client = server.start(audio_output=[output("null", name, mixer_type="software") for name in ("Hall", "Den")])
    desktop.open("albums")
    desktop.press("Post", "Hyperballad")
    reaches(client, state="play", song="1", playlistlength="2")
    desktop.open("player")
    desktop.press("Previous")
    reaches(client, song="0")
    desktop.press("Next")
    reaches(client, song="1")
    desktop.press("Pause", "Shuffle", "Repeat: off", "Repeat: all")
    reaches(client, state="pause", random="1", repeat="1", single="1")
    desktop.type("Volume", Keys.HOME + Keys.RIGHT * 3)
    desktop.press("Position")
    wait_for(lambda: client.status()["volume"] == "3" and 18 <= float(client.status()["elapsed"]) <= 22)
    desktop.press("Outputs", "Den")
    wait_for(lambda: client("outputs").values("outputenabled") == ["1", "0"])
    desktop.type("Den", Keys.ESCAPE)

    client("add", "Low")
    client("play", 2)
    desktop.see("Low · Trust")
    desktop.see_titles("Army of Me", "Hyperballad", LAMB)
    desktop.type("Reorder Army of Me", Keys.DOWN * 3)
    confirm(server, ["Hyperballad", LAMB, "Army of Me"], "playlist")
    desktop.see_titles("Hyperballad", LAMB, "Army of Me")
    desktop.see_focus_on("Reorder Army of Me")
    desktop.drag("Reorder Hyperballad", down=60)
    confirm(server, [LAMB, "Hyperballad", "Army of Me"], "playlist")
    desktop.press("More for Hyperballad", "Remove from queue")
    confirm(server, [LAMB, "Army of Me"], "playlist")
    desktop.press("Clear the queue")
    confirm(server, [], "playlist")
    desktop.press("Undo")
    reaches(client, state="play", song="0", playlistlength="2")
    assert desktop.complaints() == []


def test_playlists_are_made_filled_reordered_renamed_and_deleted(server, songs, phone):
    client = server.start()
    client("save", "Taken")
    phone.open("playlists")
    phone.press("New playlist")
    phone.type("Name", "Taken\n")
    phone.see("There is a playlist of that name already.")
    phone.type("Name", "Mix #1\n")
    phone.see("Nothing here yet")
    phone.press("Artists", "More for Björk", "Add to playlist", "Mix #1")
    phone.see("Added to Mix #1")
    phone.press("Playlists", "Mix #1")
    phone.see_titles("Army of Me", "Hyperballad")
    phone.drag("Reorder Army of Me", down=60)
    confirm(server, ["Hyperballad", "Army of Me"], "playlist", "Mix #1")
    phone.press("Army of Me")
    reaches(client, state="play", song="1")
    phone.press("More for Hyperballad", "Remove from playlist", "More for Mix #1", "Rename")
    phone.type("Name", "Mix 2\n")
    phone.see("Mix 2")
    confirm(server, ["Army of Me"], "playlist", "Mix 2")
    phone.press("More for Mix 2", "Delete", "Delete")
    confirm(server, ["Taken"], "lsplaylists")
    assert phone.complaints() == []


def test_a_source_shows_its_state_and_is_kept_offline_rescanned_and_removed(server, phone, scratch):
    disk = make_song(scratch / "media/Disk/1.flac", title="One").parent
    (disk / "broken.flac").write_text("no music")
    client = server.start(music_directory=None, source_roots=disk.parent)
    client("mount", "Disk", disk)
    phone.open("sources")
    phone.press("1 file skipped")
    phone.see("Disk/broken.flac")
    phone.driver.refresh()
    make_song(disk / "2.flac", title="Two")
    phone.press("Rescan")
    phone.see("2 songs · Scanned")
    phone.press("Keep offline")
    phone.see("2 files copied")
    disk.rename(scratch / "unplugged")
    phone.press("Rescan")
    phone.see("Offline")
    phone.press("Remove", "Remove")
    phone.see("Bring in your music")
    assert client("listmounts") == []


def test_markup_in_names_stays_text(server, phone):
    markup = "<img src=x onerror=alert(1)>'\"&amp;"
    make_song(server.music / markup / "1.flac", seconds=30, title=markup, artist=markup, album=markup)
    client = server.start()
    client("playlistadd", markup, markup)
    for screen in "playlists", "artists", "albums", "songs":
        phone.open(screen)
        wait_for(lambda screen=screen: phone.screen == screen)
        phone.see_titles(markup)
        phone.press(markup)
        phone.see("Shuffle" if screen != "songs" else "0:30")
    reaches(client, state="play")
    assert phone.script("return document.querySelector('img[src=x]')") is None
    assert phone.complaints() == []


def test_it_asks_for_the_password_and_reconnects_after_a_restart(server, songs, phone):
    settings = {"scanned": False, "password": "sesame@read,add,control"}
    server.start(**settings)
    phone.open("songs")
    phone.type("Password", "wrong\n")
    phone.see("That is not right")
    phone.type("Password", "sesame\n")
    phone.see("Hyperballad")
    server.stop()
    phone.see("Reconnecting")
    client = server.start(**settings)
    client("password", "sesame")
    client("add", "Low")
    client("play")
    phone.find("Pause")
    assert "Reconnecting" not in phone.text
    (server.music / "Björk/Post/2.flac").unlink()
    phone.press("Hyperballad")
    phone.see("2.flac")


def test_a_long_list_draws_only_what_is_in_view_and_back_returns_to_the_spot(server, many_songs, phone):
    make_song(server.music / "last.flac", title="Zebra", date="1901")
    server.start()
    phone.open("songs")
    phone.see("Again")
    phone.script("document.querySelector('.screen').scrollTop = 1e9")
    phone.see("Zebra")
    assert len(phone.titles) < 40
    phone.press("Artists")
    phone.see_titles("Many")
    phone.driver.back()
    phone.see("Zebra")
    phone.choose("Sort by", "Oldest")
    wait_for(lambda: phone.titles[:2] == ["Zebra", "Again"])


def test_an_entry_that_another_client_has_shifted_is_not_removed_blindly(server, songs, phone):
    client = server.start()
    client("playlistadd", "Mix", "")
    phone.open("playlist?name=Mix")
    phone.press("More for Hyperballad")
    client("playlistdelete", "Mix", 0)
    phone.see_titles("Hyperballad", LAMB)
    phone.press("Remove from playlist")
    phone.see("The playlist has changed meanwhile")
    assert client("listplaylist", "Mix").values("file") == songs[1:]


def test_the_queue_outlives_a_failed_play_and_undo_brings_back_all_that_it_can(server, songs, phone, scratch):
    client = server.start()
    client("save", "Empty")
    server.connect(server.socket)("add", make_song(scratch / "outside.flac"))
    client("add", "Low")
    client("addtagid", dict(client("addid", "http://127.0.0.1:1/radio"))["Id"], "Name", "Station")
    client("seek", 1, 20)
    client("pause", 1)
    phone.open("playlist?name=Empty")
    phone.press("Play")
    phone.see("There is nothing to play")
    assert len(client.queue()) == 3

    phone.press("Albums", "Post", "Hyperballad")
    reaches(client, state="play", song="1", playlistlength="2")
    phone.press("Army of Me")
    reaches(client, state="play", song="0", playlistlength="2")
    phone.press("Undo")
    phone.see("1 song could not be brought back")
    assert client.queue() == [songs[2], "http://127.0.0.1:1/radio"]
    assert client("playlistinfo").values("Name") == ["Station"]
    reaches(client, state="pause", song="0")
    assert float(client.status()["elapsed"]) >= 20


def test_undo_brings_back_priorities_and_ranges(server, songs, phone):
    client = server.start()
    client("add", "")
    client("prio", 7, "1")
    client("rangeid", client("playlistinfo").values("Id")[2], "3:9")
    phone.open("queue")
    phone.see_titles("Army of Me", "Hyperballad", LAMB)
    phone.press("Clear the queue")
    reaches(client, playlistlength="0")
    phone.press("Undo")
    reaches(client, playlistlength="3")
    queue = client("playlistinfo")
    assert (queue.values("Prio"), queue.values("Range")) == (["7"], ["3.000-9.000"])


def test_a_song_without_tags_is_found_by_its_name(server, phone):
    make_song(server.music / "field recording.flac")
    server.start()
    phone.open("search?for=record")
    phone.see_titles("field recording.flac")


def test_covers_on_a_hung_disk_leave_the_page_working_and_come_later(server, faults, desktop, songs):
    for number in range(12):
        song = make_song(server.music / f"nas/{number}/1.flac", title=f"Song {number}", album=f"Album {number}")
        run(
            "ffmpeg",
            "-v",
            "error",
            "-f",
            "lavfi",
            "-i",
            "color=size=16x16",
            "-frames:v",
            1,
            song.with_name("cover.png"),
        )
    client = server.start()
    client("add", songs[0])
    faults.set("hang", server.music / "nas")
    desktop.open()
    faults.wait_until_held(3)
    desktop.press("Play")
    reaches(client, state="play")
    faults.clear("hang")
    shown = "return [...document.images].filter((image) => image.naturalWidth).length"
    wait_for(lambda: desktop.script(shown) >= 6, "the covers")


def test_albums_of_one_name_are_two_and_a_compilation_is_one(server, desktop):
    for colour in "Blue", "Green":
        make_song(server.music / colour / "1.flac", album="Weezer", artist="Weezer", title=colour)
    for number, artist in enumerate(["Cy", "Bo", "Ann"], 1):
        tags = {"album": "Now", "artist": artist, "title": f"Hit {number}", "tracknumber": str(number)}
        make_song(server.music / artist / "1.flac", seconds=30, compilation="1", **tags)
    client = server.start()
    desktop.open("albums")
    desktop.see_titles("Now", "Weezer", "Weezer")
    desktop.press("Now")
    desktop.see_titles("Hit 1", "Hit 2", "Hit 3")
    desktop.press("Hit 2")
    reaches(client, state="play", song="1")
    assert client.queue() == ["Cy/1.flac", "Bo/1.flac", "Ann/1.flac"]

    desktop.open("songs")
    desktop.press("More for Green", "Go to album")
    desktop.see_titles("Green")
    desktop.open("album?name=Weezer&artist=Weezer")
    desktop.see_titles("Blue", "Green")
    desktop.open("search?for=weezer")
    album_links = "return [...document.querySelectorAll('.best a[href^=\"#/album?\"]')].map((link) => link.href)"
    wait_for(lambda: len(set(desktop.script(album_links))) == 2, "both albums among the results")
    assert desktop.complaints() == []
