"""The web player as a remote for the server's speakers, with mpc as the witness."""

import signal

import pytest
from rig import encode, make_song, output, run, wait_for
from rig.browser import DESKTOP
from rig.witness import LAMB, confirm, has_sticker, reaches
from selenium.webdriver.common.keys import Keys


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
    desktop.press("Play on: Speakers", "Den")
    wait_for(lambda: client("outputs").values("outputenabled") == ["1", "0"])
    desktop.press("Close")

    client("add", "Low")
    client("play", 2)
    desktop.see("Low · Trust")
    client("random", 0)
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
    phone.see("Could not play “2.flac”")
    assert "ACK" not in phone.text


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

    phone.press("Library", "Albums", "Post", "Hyperballad")
    reaches(client, state="play", song="1", playlistlength="2")
    phone.press("Army of Me")
    reaches(client, state="play", song="0", playlistlength="2")
    phone.press("Undo")
    phone.see("1 song could not be brought back")
    assert client.queue() == [songs[2], "http://127.0.0.1:1/radio"]
    assert client("playlistinfo").values("Name") == ["Station"]
    reaches(client, state="pause", song="0")
    assert float(client.status()["elapsed"]) >= 20


@pytest.mark.parametrize("plays_here", [False, True])
def test_undo_goes_back_to_before_a_tap_whose_reply_comes_late(songs, chromium, client, plays_here):
    client("command_list_begin\nadd Low\nplay\npause 1\ncommand_list_end")
    desktop = chromium(DESKTOP)
    desktop.open("albums")
    desktop.see(LAMB)
    if plays_here:
        desktop.play_here()
    desktop.press("Post")
    desktop.see_titles("Army of Me", "Hyperballad")
    with desktop.holding("albumid"):
        desktop.press("Hyperballad", "Shuffle")
        desktop.see("Shuffling Post")
    desktop.see("Playing Post")
    desktop.press("Undo")
    desktop.open("queue")
    desktop.see_titles(LAMB)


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


def test_covers_on_a_hung_disk_leave_the_page_working_and_come_later(server, faults, chromium, songs):
    desktop = chromium(DESKTOP)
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
    desktop.open("albums")
    faults.wait_until_held(2)
    desktop.press("Play")
    reaches(client, state="play")
    faults.clear("hang")
    shown = "return [...document.images].filter((image) => image.naturalWidth).length"
    wait_for(lambda: desktop.script(shown) >= 6, "the covers")


def test_shuffle_starts_anywhere_and_random_mode_plays_every_song_in_the_order_shown(server, desktop):
    titles = [f"Song {number}" for number in range(1, 7)]
    for number, title in enumerate(titles, 1):
        make_song(server.music / f"{number}.flac", seconds=30, title=title, album="Six", tracknumber=str(number))
    client = server.start()
    desktop.open("albums")
    desktop.press("Six")
    desktop.see_titles(*titles)

    def shuffle_starts_elsewhere():
        version = client.status()["playlist"]
        desktop.script("document.querySelector('.play-buttons').lastChild.click()")
        wait_for(lambda: client.status()["playlist"] != version)
        return server.mpc("--format=%title%", "current") != ["Song 1"]

    wait_for(shuffle_starts_elsewhere)

    client("random", 1)
    desktop.press("Song 4")
    wait_for(lambda: client.queue() == sorted(client.queue()) and client.status()["song"] == "3")
    desktop.press("Up Next")
    order = client("playorder").values("Title")
    assert order[0] == "Song 4" and sorted(order) == titles
    desktop.see_titles(*order)
    for title in order[1:]:
        desktop.press("Next")
        confirm(server, [title], "current")

    desktop.press("Close the player")
    desktop.see("Six")
    desktop.script("document.querySelector('.play-buttons').firstChild.click()")
    reaches(client, random="0", song="0")


def test_nothing_shows_as_playing_while_every_output_is_off(server, songs, phone):
    client = server.start(audio_output=output("null", "Hall"))
    client("add", "")
    client("play")
    phone.open()
    phone.find("Pause")
    client("disableoutput", 0)
    phone.see("All speakers are off")
    phone.press("Play", "Choose where to play")
    phone.see("Paused: Army of Me")
    phone.press("Hall", "Close")
    phone.see_no("All speakers are off")
    phone.find("Pause")


def test_a_frozen_server_is_noticed_and_taps_do_not_wait_for_it(server, phone, client):
    client("add", "")
    client("repeat", 1)
    client("single", 1)
    client("play")
    phone.open()
    phone.find("Pause")
    server.process.send_signal(signal.SIGSTOP)
    try:
        phone.see("Reconnecting")
        phone.find("Play")
        phone.press("Next")
        wait_for(lambda: phone.text.count("Cannot reach Nightjar") == 2, "the tap to fail")
    finally:
        server.process.send_signal(signal.SIGCONT)
    phone.see_no("Reconnecting")
    phone.find("Pause")
    assert client.status()["song"] == "0"


def test_the_space_bar_pauses_unless_a_control_needs_it(desktop, client):
    desktop.open("songs")
    desktop.press("Hyperballad")
    reaches(client, state="play", song="1")
    desktop.find("Pause")
    version = client.status()["playlist"]
    desktop.strike(" ")
    reaches(client, state="pause", playlist=version)
    desktop.press("Search")
    desktop.type("Songs, albums, artists", "army of")
    desktop.see_titles("Army of Me")
    assert client.status()["state"] == "pause"
    desktop.press("Home")
    desktop.strike(" ")
    reaches(client, state="play", playlist=version)


def test_now_playing_has_lyrics_marks_modes_and_the_sleep_timer(server, songs, phone):
    (server.music / "Björk/Post/1.lrc").write_text("[00:00.00]First line\n[00:30.00]<b>Last</b> line\n")
    client = server.start()
    client("add", "")
    client("play")
    client("pause", 1)
    phone.open("player")
    lit = "return document.querySelector('.lyrics [aria-current]')?.textContent"
    phone.press("Lyrics")
    wait_for(lambda: phone.script(lit) == "First line")
    phone.press("<b>Last</b> line")
    reaches(client, elapsed="30.000")
    wait_for(lambda: phone.script(lit) == "<b>Last</b> line")

    phone.press("Lyrics", "Like", "4 stars")
    has_sticker(client, songs[0], "like", "2")
    has_sticker(client, songs[0], "rating", "8")
    phone.see_pressed("4 stars")
    phone.press("4 stars")
    has_sticker(client, songs[0], "rating", None)
    client("sticker", "delete", "song", songs[0], "like")
    phone.see_pressed("Like", False)

    phone.press("Up Next", "Shuffle albums", "Autoplay", "Sleep timer", "In 30 minutes")
    phone.see("30 min")
    options = dict(client("playoptions"))
    assert (options["randommode"], options["autoplay"], client.status()["random"]) == ("album", "similar", "1")
    assert 1700 < int(options["sleeptimer"]) <= 1800
    assert phone.complaints() == []


def test_chapters_lead_through_a_book(server, scratch, desktop):
    chapters = {"CHAPTER001": "00:00:00.000", "CHAPTER001NAME": "Down", "CHAPTER002": "00:00:40.000"}
    encode(server.music / "book.flac", 60, title="Alice", **chapters)
    client = server.start()
    client("add", "book.flac")
    client("play")
    client("pause", 1)
    desktop.open("player")
    desktop.press("Chapters")
    desktop.see("Down")
    desktop.press("Chapter 2")
    reaches(client, elapsed="40.000")


def test_a_long_list_replaces_the_queue_in_one_step_and_only_in_part(server, scratch, chromium):
    song = make_song(scratch / "song.flac", seconds=30)
    for number in range(2100):
        (server.music / f"{number:04}.flac").hardlink_to(song)
    client = server.start(autoplay="similar")
    desktop = chromium(DESKTOP)
    desktop.open("songs")
    desktop.see("0003")
    desktop.script("const row = document.querySelectorAll('.row .main')[2]; row.click(); row.click()")
    reaches(client, state="play", song="2", playlistlength="2000")
    desktop.see("Undo")
    assert client.queue() == [f"{number:04}.flac" for number in range(2000)]
