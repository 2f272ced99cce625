"""Jumps in a room whose snapclient plays through PulseAudio or ALSA. Each player drops its sound in its own way."""

import contextlib

from rig import end, make_song, samples, spawn, wait_for
from rig.rooms import listed

BYTES_PER_SECOND = 176400


@contextlib.contextmanager
def playing_room(house, player, environment):
    client, log = house.start(), house.folder / "room.log"
    room = spawn("snapclient", "-h", "127.0.0.1", "-p", house.port, "--player", player, log=log, env=environment)
    try:
        wait_for(lambda: listed(client), "the room")
        client("add", "")
        client("play")
        yield client
        assert room.poll() is None and log.read_text().count("Codec:") == 1
    finally:
        end(room)


def test_a_room_that_plays_through_pulseaudio_survives_jumps(server, house, pulse):
    song = samples(make_song(server.music / "a.flac", 30))
    with playing_room(house, "pulse", pulse.environment) as client:
        for second in range(4, 28, 4):
            client("seekcur", second)
            wait_for(lambda second=second: float(client.status()["elapsed"]) > second + 0.3)
        wait_for(lambda: song.find(pulse.recording()[-64:]) > 24 * BYTES_PER_SECOND, "the sound after the last jump")


def test_a_room_with_a_sound_card_plays_no_scrap_of_what_was_cut(server, house, make_card):
    song, card = samples(make_song(server.music / "a.flac", 30)), make_card()
    with playing_room(house, "alsa", server.environment) as client:
        jumped_at = wait_for(lambda: (elapsed := float(client.status()["elapsed"])) > 0.5 and elapsed)
        client("seekcur", 20)
        wait_for(lambda: song.rfind(card.sound()[-64:]) > 21 * BYTES_PER_SECOND, "the new sound")
    sound = card.sound()
    assert song[20 * BYTES_PER_SECOND :][:4000] in sound
    cut = range(round((jumped_at + 0.3) * 44100) * 4, 3 * BYTES_PER_SECOND, 2000)
    assert not any(song[at : at + 64] in sound for at in cut)
