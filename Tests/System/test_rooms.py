"""The snapcast output, as the real snapclient plays it."""

import signal
import socket
from array import array

import pytest
from rig import encode, make_song, output, run, samples, wait_for
from rig.rooms import listed

pytestmark = pytest.mark.realtime


def play(client):
    client("add", "")
    client("play")


def play_out(client):
    play(client)
    wait_for(lambda: client.status()["state"] == "stop", "the end")


def loudest(sound):
    return max(array("h", sound), default=0)


@pytest.mark.parametrize("codec", ["flac", "pcm"])
def test_two_rooms_get_an_album_bit_for_bit_and_gapless(server, house, codec):
    album = b"".join(samples(make_song(server.music / f"{n}.flac", 0.71 + n)) for n in range(2))
    client = house.start(codec=codec)
    rooms = [house.join("kitchen"), house.join("study")]
    play_out(client)
    for room in rooms:
        assert room.wait_for_silence().strip(b"\0") == album.strip(b"\0")


@pytest.mark.parametrize("codec", ["flac", "pcm"])
def test_the_rooms_follow_the_songs_own_formats(server, house, codec):
    first = samples(make_song(server.music / "1.flac", 0.6))
    source = "anoisesrc=r=96000:a=0.3:seed=1,aformat=s32:channel_layouts=stereo"
    second = encode(server.music / "2.flac", 0.6, "-bits_per_raw_sample", 24, source=source)
    wide = array("i", run("ffmpeg", "-v", "error", "-i", second, "-f", "s32le", "-", text=False))
    client = house.start(codec=codec, format="*:*:2")
    room = house.join("kitchen")
    play_out(client)
    sound = room.wait_for_silence()
    assert first in sound and array("i", (sample >> 8 for sample in wide)).tobytes() in sound


def test_an_output_with_a_short_buffer_beside_it_leaves_no_gap(server, house):
    album = b"".join(samples(make_song(server.music / f"{n}.flac", 1.5)) for n in range(2))
    client = server.start(audio_output=[output("fifo", path=server.home / "fifo"), house.output()])
    room = house.join("kitchen")
    play_out(client)
    assert album in room.wait_for_silence()


def test_elapsed_is_what_the_rooms_hear_and_a_delay_shifts_one(server, house):
    song = samples(make_song(server.music / "a.flac", 30))
    client = house.start()
    rooms = {0: house.join("plain"), 400: house.join("late"), -400: house.join("early")}
    client("outputset", house.id_of("late"), "delay", 400)
    client("outputset", house.id_of("early"), "delay", -400)
    play(client)

    def is_in_step(delay, room):
        position, elapsed = room.position_in(song), float(client.status()["elapsed"])
        return position is not None and elapsed > 0.5 and abs(position - (elapsed - delay / 1000)) < 0.07

    for delay, room in rooms.items():
        wait_for(lambda delay=delay, room=room: is_in_step(delay, room), f"a delay of {delay}", 10)
        assert song[:4000] in room.sound()


def test_a_pause_is_heard_at_once_and_loses_nothing(server, house):
    song = samples(make_song(server.music / "a.flac", 3))
    client = house.start()
    room = house.join("kitchen")
    play(client)
    wait_for(lambda: float(client.status()["elapsed"]) > 1)
    client("pause", 1)
    paused_at = float(client.status()["elapsed"])
    before = room.wait_for_silence().strip(b"\0")
    assert song.startswith(before) and len(before) / 176400 == pytest.approx(paused_at, abs=0.2)
    heard = len(room.sound())
    client("pause", 0)
    wait_for(lambda: client.status()["state"] == "stop")
    after = room.wait_for_silence()[heard:].strip(b"\0")
    assert song.endswith(after) and 3 - len(after) / 176400 == pytest.approx(paused_at, abs=0.05)


@pytest.mark.parametrize("request_, target, second", [(("seekcur", 20), "1", 20), (("next",), "2", 0)])
def test_a_jump_cuts_the_old_sound_and_starts_on_its_first_sample(server, house, request_, target, second):
    songs = {name: samples(make_song(server.music / f"{name}.flac", 22)) for name in "12"}
    client = house.start()
    room = house.join("kitchen")
    play(client)
    jumped_at = wait_for(lambda: (elapsed := float(client.status()["elapsed"])) > 0.5 and elapsed)
    client(*request_)
    wanted = songs[target][second * 176400 :][:88200]
    sound = wait_for(lambda: wanted in (sound := room.sound()) and sound, "the new sound")
    before = sound[: sound.index(wanted)].strip(b"\0")
    assert songs["1"].startswith(before) and len(before) / 176400 < jumped_at + 0.3


def test_pauses_do_not_put_the_rooms_ever_further_behind_another_output(server, house):
    song = samples(make_song(server.music / "a.flac", 30))
    client = server.start(audio_output=[output("null"), house.output()])
    room = house.join("kitchen")
    play(client)
    for step in range(1, 7):
        client("pause", 1)
        client("pause", 0)
        wait_for(lambda step=step: float(client.status()["elapsed"]) > step * 0.6)
    wait_for(lambda: float(client.status()["elapsed"]) - (room.position_in(song) or 0) < 0.7, "the room", 10)


def test_each_room_has_a_volume_and_a_switch_that_outlast_a_crash(server, house):
    make_song(server.music / "a.flac", 1)
    client = house.start()
    rooms = {name: house.join(name) for name in ("kitchen", "study", "attic")}
    client("outputset", house.id_of("kitchen"), "volume", 50)
    client("outputset", house.id_of("study"), "delay", 30)
    server.mpc("disable", "attic")
    before = listed(client)
    server.kill()
    client = house.start()
    wait_for(lambda: listed(client) == before, "the rooms to return")
    for room in rooms.values():
        wait_for(lambda room=room: room.log.read_text().count("diff to server") > 1, "its clock to be set again")
    play_out(client)
    levels = [loudest(room.wait_for_silence()) / 32768 for room in rooms.values()]
    assert levels == pytest.approx([0.24, 1, 0], abs=0.01)


def test_a_room_joins_what_is_playing_and_leaves_when_switched_off(server, house):
    song = samples(make_song(server.music / "a.flac", 30))
    client = house.start()
    play(client)
    room = house.join("kitchen")
    wait_for(lambda: room.position_in(song), "the room to play")
    client("disableoutput", house.id_of("kitchen"))
    room.wait_for_silence()
    client("toggleoutput", house.id_of("kitchen"))
    wait_for(lambda: room.position_in(song), "the room to play again")
    assert client.status()["state"] == "play"


def test_rooms_that_stall_leave_or_send_rubbish_disturb_no_other(server, house):
    song = samples(make_song(server.music / "a.flac", 4))
    client = house.start(codec="pcm")
    good, stalled, leaving = (house.join(name) for name in ("good", "stalled", "leaving"))
    house.join_bare("deaf").socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    babbler = house.join_bare("babbler")
    play(client)
    wait_for(lambda: good.position_in(song))
    stalled.process.send_signal(signal.SIGSTOP)
    leaving.process.kill()
    babbler.socket.sendall(song[:5000])
    wait_for(lambda: client.status()["state"] == "stop")
    assert song in good.wait_for_silence()
    assert [listed(client)[name]["connected"] for name in ("good", "leaving", "babbler")] == ["1", "0", "0"]
    server.wait_for_log('the room "stalled" has left "House": it does not respond')
    stalled.process.send_signal(signal.SIGCONT)
    wait_for(lambda: listed(client)["stalled"]["connected"] == "1", "the room to return")
