"""The web player playing in the browser itself."""

import pytest
from rig import encode, make_song, tone_level, tones, wait_for
from rig.browser import DESKTOP, PHONE
from rig.witness import LAMB, confirm, has_sticker, reaches

# As on an iPhone, where a page cannot set the volume.
LOCK_VOLUME = "Object.defineProperty(HTMLMediaElement.prototype, 'volume', { get: () => 1, set() {} })"
# Keeps the handlers that the system's own buttons would call.
CATCH_BUTTONS = """
const register = MediaSession.prototype.setActionHandler;
window.buttons = {};
MediaSession.prototype.setActionHandler = function (name, act) { register.call(this, name, buttons[name] = act); };
"""
# Lists the responses that have come whole.
NOTE_FETCHED = """
const read = Response.prototype.blob;
window.fetched = [];
Response.prototype.blob = function () { return read.call(this).then((blob) => (fetched.push(this.url), blob)); };
"""
SHOWN_POSITION = "return Number(document.querySelector('[aria-label=Position]').value)"


def make_albums(server, seconds, **lengths):
    """Album `a` gets the songs a1, a2 and so on."""
    for album, length in lengths.items():
        for track in map(str, range(1, length + 1)):
            tags = {"album": album, "title": album + track, "tracknumber": track}
            make_song(server.music / album / f"{track}.flac", seconds=seconds, **tags)


def test_it_has_a_queue_of_its_own_that_outlasts_a_reload(server, desktop, client):
    desktop.open("albums")
    desktop.play_here()
    desktop.press("Post", "Army of Me")
    desktop.hear("Army of Me")
    desktop.press("Songs", f"More for {LAMB}", "Play next", "Up Next")
    desktop.see_titles("Army of Me", LAMB, "Hyperballad")
    desktop.press("Next")
    desktop.hear(LAMB)
    desktop.drag("Reorder Hyperballad", down=-120)
    desktop.see_titles("Hyperballad", "Army of Me", LAMB)
    desktop.press("More for Army of Me", "Remove from queue", "Pause")
    desktop.seek(21)
    wait_for(lambda: desktop.audio["time"] == pytest.approx(21, abs=0.1))

    desktop.reload()
    desktop.see_titles("Hyperballad", LAMB)
    desktop.press("Play")
    desktop.hear(LAMB)
    assert desktop.audio["time"] >= 20.9
    desktop.press("Clear the queue")
    desktop.see("The queue is empty")
    assert not desktop.audio["sounds"]
    desktop.press("Undo", "Save as a playlist")
    desktop.type("Name", "Mine\n")
    desktop.see("Saved as Mine")
    confirm(server, ["Hyperballad", LAMB], "playlist", "Mine")
    assert client.queue() == [] and client.status()["state"] == "stop"
    assert desktop.complaints() == []


def test_the_next_song_is_loaded_ahead_and_a_server_that_is_away_keeps_the_place(server, desktop):
    def is_fetched(track):
        return any(f"stream?uri=a%2F{track}" in address for address in desktop.script("return fetched"))

    make_albums(server, 60, a=4)
    server.start()
    desktop.open("songs")
    desktop.play_here()
    desktop.script(NOTE_FETCHED)
    desktop.press("a1")
    wait_for(lambda: is_fetched(2), "the second song")
    desktop.seek(58)
    desktop.hear("a2")
    assert desktop.audio["source"].startswith("blob:")
    wait_for(lambda: is_fetched(3), "the third song")
    server.stop()
    desktop.see("Reconnecting")
    desktop.press("Next")
    desktop.hear("a3")
    desktop.seek(59)
    desktop.see("Could not play “a4”. Cannot reach Nightjar.")
    server.start()
    desktop.see_no("Reconnecting")
    desktop.script("document.querySelector('.mini .play').click()")
    desktop.hear("a4")


def test_switching_hands_over_the_queue_and_the_position(server, songs, desktop, client):
    client("add", "")
    client("prio", 9, "2")
    client("seek", 1, 12)
    desktop.open("queue")
    desktop.find("Pause")
    desktop.play_here()
    desktop.hear("Hyperballad")
    reaches(client, state="pause")
    assert desktop.audio["time"] >= 12
    desktop.see_titles("Army of Me", "Hyperballad", LAMB)

    desktop.press("Pause", "Army of Me")
    desktop.hear("Army of Me")
    desktop.seek(15)
    desktop.press("Play on: This device", "Speakers")
    reaches(client, state="play", song="0")
    assert float(client.status()["elapsed"]) >= 15
    assert client("playlistinfo").values("Prio") == ["9"]
    wait_for(lambda: not desktop.audio["sounds"])

    desktop.play_here()
    desktop.press("Hyperballad", "More for Army of Me", "Remove from queue", "Next", "Pause")
    desktop.seek(7)
    desktop.press("Play on: This device", "Speakers")
    reaches(client, state="pause", song="1", playlistlength="2", elapsed="7.000")
    assert client.queue() == songs[1:]
    desktop.see("Moved to the speakers")
    desktop.press("Undo")
    reaches(client, playlistlength="3")


def test_the_speakers_can_play_on_for_others(phone, client):
    client("add", "Low")
    client("repeat", 1)
    client("play")
    phone.open("songs")
    phone.find("Pause")
    phone.press("Play on: Speakers", "Bring the music along", "This device", "Army of Me")
    phone.hear("Army of Me")
    assert client.queue() == ["Low/1.mp3"] and client.status()["state"] == "play"


def test_a_play_counts_by_the_time_heard_and_a_seek_adds_nothing(server, desktop):
    make_albums(server, 11, a=2)
    client = server.start()
    desktop.open("songs")
    desktop.play_here()
    desktop.press("a1")
    desktop.hear("a1")
    desktop.seek(10)
    has_sticker(client, "a/2.flac", "playCount", "1")
    assert client("history").values("file") == ["a/2.flac"]


def test_a_book_goes_on_where_any_player_left_it(server, desktop):
    make_song(server.music / "Audiobooks/1.flac", seconds=90, title="Alice")
    client = server.start()
    client("setbookmark", "Audiobooks/1.flac", 20)
    desktop.open("songs")
    desktop.play_here()
    desktop.press("Alice")
    desktop.hear("Alice")
    assert desktop.audio["time"] >= 20
    desktop.press("Pause")
    desktop.seek(70)
    wait_for(lambda: client("bookmarks").values("Bookmark") == ["70.000"])


def test_what_the_browser_cannot_decode_is_transcoded_and_can_be_sought_in(server, desktop):
    # Chromium decodes none of these, and learns that of the second only by trying. WebKit disowns the third.
    kinds = {"1.wv": [], "2.m4a": ["-c:a", "alac"], "3.aiff": ["-write_id3v2", 1]}
    for name, options in kinds.items():
        encode(server.music / name, 60, *options, title=name)
    server.start()
    desktop.open("songs")
    desktop.play_here()
    desktop.press("1.wv")
    for name in kinds:
        desktop.hear(name)
        desktop.seek(40)
        wait_for(lambda: desktop.script(SHOWN_POSITION) >= 41 and desktop.audio["sounds"], "the sound after the seek")
        desktop.seek(59)
    desktop.find("Repeat: off")
    wait_for(lambda: desktop.driver.title == "Nightjar", "the end of the queue")
    assert "Could not" not in desktop.text


@pytest.mark.parametrize("title", ["a1", "a2"], ids=["streamed", "loaded ahead"])
def test_a_song_that_gets_stuck_goes_on_from_there(server, chromium, title):
    make_albums(server, 60, a=2)
    server.start()
    desktop = chromium(DESKTOP)
    desktop.open("songs")
    desktop.play_here()
    desktop.script(NOTE_FETCHED)
    desktop.press("a1")
    desktop.hear("a1")
    if title == "a2":
        wait_for(lambda: desktop.script("return fetched"), "the second song")
        desktop.press("Next")
        desktop.hear("a2")
    desktop.seek(20)
    # Like a browser that hangs, this stops the sound without a pause or an error.
    desktop.script("document.querySelector('audio').playbackRate = 0")
    stuck_at = desktop.audio["time"]
    wait_for(lambda: desktop.audio["time"] > stuck_at + 1, "the sound to go on", 25)
    desktop.hear(title)


def test_a_cue_track_plays_alone_and_a_missing_file_or_a_station_is_passed_over(server, songs, desktop):
    make_song(server.music / "live.flac", seconds=60)
    tracks = "".join(f'TRACK 0{n} AUDIO\nTITLE "Part {n}"\nINDEX 01 00:{n * 20 - 20:02}:00\n' for n in (1, 2))
    (server.music / "live.cue").write_text(f'FILE "live.flac" WAVE\n{tracks}')
    client = server.start()
    for uri in songs[0], "http://127.0.0.1:1/radio", client("find", "title", "Part 2").values("file")[0]:
        client("playlistadd", "Mix", uri)
    (server.music / songs[0]).unlink()
    desktop.open("playlist?name=Mix")
    desktop.play_here()
    desktop.press("Army of Me")
    desktop.see("Radio plays only on the speakers")
    desktop.hear("Part 2")
    assert desktop.script("return document.querySelector('audio').duration") == pytest.approx(40, abs=0.1)


def test_shuffle_keeps_albums_whole_on_request_and_goes_back_to_the_order(server, desktop):
    make_albums(server, 60, a=3, b=3, c=3)
    server.start()
    in_order = [album + track for album in "abc" for track in "123"]
    desktop.open("songs")
    desktop.play_here()
    desktop.press("b2")
    desktop.hear("b2")
    desktop.open("queue")
    desktop.see("Autoplay")
    desktop.press("Shuffle")
    wait_for(lambda: desktop.titles[:1] == ["b2"] and sorted(desktop.titles) == in_order)
    desktop.press("Shuffle albums")
    wait_for(lambda: "".join(desktop.titles) in ("b1b2b3a1a2a3c1c2c3", "b1b2b3c1c2c3a1a2a3"))
    desktop.press("Shuffle")
    desktop.see_titles(*in_order)
    desktop.hear("b2")


def test_autoplay_goes_on_and_the_sleep_timer_ends_with_the_album(server, desktop):
    make_albums(server, 60, a=2, b=2)
    server.start()
    desktop.open("albums")
    desktop.play_here()
    desktop.press("a", "a1", "Up Next", "Autoplay", "Sleep timer", "At the end of the album")
    wait_for(lambda: [title[0] for title in desktop.titles] == ["a", "a", "b"], "one more song")
    for title in "a1", "a2":
        desktop.hear(title)
        desktop.seek(58)
    desktop.find("Play")
    assert desktop.script("return document.querySelector('.song h1').textContent") == desktop.titles[2]

    desktop.press("Play", "Sleep timer", "In 15 minutes")
    desktop.hear(desktop.titles[2])
    desktop.script("const now = Date.now; Date.now = () => now() + 892_000")
    wait_for(lambda: desktop.audio["volume"] < 1, "the fade")
    desktop.find("Play")
    assert desktop.audio["volume"] == 1 and not desktop.audio["sounds"]


def test_the_gain_follows_the_setting(server, desktop):
    gains = {"replaygain_track_gain": "-12 dB", "replaygain_album_gain": "-6 dB"}
    make_song(server.music / "1.flac", seconds=60, title="Loud", **gains)
    server.start()
    desktop.open("songs")
    desktop.play_here()
    desktop.press("Loud", "Settings")
    desktop.hear("Loud")
    for mode, volume in ("Automatic", 0.501), ("By song", 0.251), ("Off", 1):
        desktop.choose("Even out loudness", mode)
        assert desktop.audio["volume"] == pytest.approx(volume, abs=0.001)


@pytest.mark.parametrize("is_volume_locked", [False, True])
def test_the_gain_is_heard(server, pulse, chromium, is_volume_locked):
    encode(server.music / "1.flac", 3, source=tones("stereo", 440, 440), title="Tone", REPLAYGAIN_TRACK_GAIN="-9 dB")
    server.start()
    phone = chromium(PHONE, sound_server=pulse.address)
    if is_volume_locked:
        phone.before_each_page(LOCK_VOLUME)
    phone.open("settings")
    phone.choose("Even out loudness", "By song")
    phone.play_here()
    phone.press("Library", "Songs", "Tone")
    sound = pulse.sound()
    start = (len(sound) - len(sound.lstrip(b"\0"))) // 4 * 4
    assert tone_level(sound[start:], 440) == pytest.approx(-9, abs=0.7)


def test_the_lock_screen_shows_the_song_and_its_buttons_work(server, songs, chromium):
    encode(server.music / "Björk/Post/cover.png", 1, "-frames:v", 1, source="color=size=16x16")
    server.start()
    desktop = chromium(DESKTOP)
    desktop.before_each_page(CATCH_BUTTONS)
    desktop.open("songs")
    desktop.play_here()
    desktop.press("Army of Me")
    desktop.hear("Army of Me")
    desktop.script("buttons.nexttrack()")
    desktop.hear("Hyperballad")
    shown = "const { title, artist, album } = navigator.mediaSession.metadata; return [title, artist, album]"
    assert desktop.script(shown) == ["Hyperballad", "Björk", "Post"]
    cover = (
        "return fetch(navigator.mediaSession.metadata.artwork[0].src).then((got) => got.headers.get('Content-Type'))"
    )
    assert desktop.script(cover) == "image/jpeg"
    desktop.script("buttons.pause(); buttons.seekto({ seekTime: 25 })")
    assert desktop.script("return navigator.mediaSession.playbackState") == "paused"
    assert desktop.audio["time"] == 25
    # The system pauses the element itself when the headphones are pulled.
    desktop.script("buttons.play()")
    desktop.hear("Hyperballad")
    desktop.script("document.querySelector('audio').pause()")
    wait_for(lambda: desktop.driver.title == "Nightjar")


def test_a_book_that_was_only_queued_starts_at_its_bookmark_after_a_reload(server, desktop):
    make_song(server.music / "Audiobooks/1.flac", seconds=90, title="Alice")
    server.start()("setbookmark", "Audiobooks/1.flac", 60)
    desktop.open("songs")
    desktop.play_here()
    desktop.press("More for Alice", "Add to queue")
    desktop.see("Added to the queue")
    desktop.open("queue")
    desktop.reload()
    desktop.see_titles("Alice")
    desktop.press("Play")
    desktop.hear("Alice")
    assert desktop.audio["time"] >= 60


def test_a_login_that_a_restart_has_voided_keeps_the_place(server, desktop):
    make_albums(server, 60, a=5)
    server.start()
    server.restart(scanned=False, password="sesame@read")
    desktop.open("queue")
    desktop.type("Password", "sesame\n")
    desktop.see_no("Enter the password")
    desktop.play_here()
    desktop.open("songs")
    desktop.press("a1", "Pause", "Up Next")
    desktop.reload()
    desktop.see_titles("a1", "a2", "a3", "a4", "a5")
    server.restart(scanned=False)
    desktop.press("Cancel", "a3")
    desktop.see("Could not play “a3”. That needs a password.")
    desktop.press("Enter password")
    desktop.type("Password", "sesame\n")
    desktop.press("Play")
    desktop.hear("a3")


def test_only_one_tab_plays_and_both_have_one_queue(server, chromium):
    make_albums(server, 60, a=2, b=2)
    server.start()
    desktop = chromium(DESKTOP)
    desktop.open("albums")
    desktop.play_here()
    desktop.press("a", "a2")
    desktop.hear("a2")
    first = desktop.driver.current_window_handle
    desktop.driver.switch_to.new_window("window")
    desktop.open("albums")
    desktop.press("b", "b1")
    desktop.hear("b1")
    desktop.driver.switch_to.window(first)
    wait_for(lambda: not desktop.audio["sounds"], "the first tab to fall silent")
    desktop.open("queue")
    desktop.see_titles("b1", "b2")


def test_a_hand_over_takes_the_modes_leaves_out_what_is_gone_and_can_be_undone(server, desktop):
    make_albums(server, 60, a=3, b=1)
    client = server.start()
    for command in ("add", "a"), ("play",), ("sleeptimer", 600):
        client(*command)
    desktop.open("queue")
    desktop.see("10 min")
    desktop.play_here()
    desktop.hear("a1")
    wait_for(lambda: dict(client("playoptions"))["sleeptimer"] == "off")
    desktop.press("More for a3", "Remove from queue")
    (server.music / "a/1.flac").unlink()
    server.update(client)
    client("replacequeue", "uri", "b")
    desktop.press("Play on: This device", "Speakers")
    confirm(server, ["a2"], "playlist")
    assert int(dict(client("playoptions"))["sleeptimer"]) > 500
    desktop.see("Moved to the speakers")
    desktop.press("Undo")
    confirm(server, ["b1"], "playlist")
    desktop.find("Play on: This device")


def test_a_seek_to_the_very_end_of_a_transcode_goes_on_to_the_next_song(server, chromium):
    for name in "1", "2":
        encode(server.music / f"{name}.wv", 30, seed=name, title=name)
    server.start()
    desktop = chromium(DESKTOP)
    desktop.open("songs")
    desktop.play_here()
    desktop.press("1")
    desktop.hear("1")
    desktop.seek(30)
    desktop.hear("2")
    assert "Could not" not in desktop.text


def test_plays_that_need_a_password_wait_for_it(server, chromium):
    make_albums(server, 11, a=2)
    client = server.start(default_permissions="read", password="sesame@read,admin")
    client("password", "sesame")
    desktop = chromium(DESKTOP)
    desktop.open("songs")
    desktop.play_here()
    desktop.press("a1")
    desktop.hear("a2")
    desktop.press("Pause", "Settings", "Send now")
    desktop.type("Password", "sesame\n")
    has_sticker(client, "a/1.flac", "playCount", "1")
    desktop.see_no("not counted yet")
