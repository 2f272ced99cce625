"""The fifo and pipe outputs, alone and beside others."""

import select
import statistics
from pathlib import Path

import pytest
from rig import make_song, output, samples, wait_for


def play(client):
    client("add", "")
    client("play")
    return client


def read_pieces(path, total, start):
    with open(path, "rb", buffering=0) as fifo:
        start()
        pieces = []
        while sum(map(len, pieces)) < total:
            assert select.select([fifo], [], [], 30)[0], "the FIFO ran dry"
            pieces.append(fifo.read(1 << 20))
        return pieces


@pytest.mark.realtime
def test_a_fifo_is_made_at_the_start_and_gets_every_sample_in_small_pieces(server):
    expected = b"".join(samples(make_song(server.music / f"{n}.flac", 0.7 + n / 7)) for n in range(2))
    client = server.start(audio_output=output("fifo", path=server.home / "fifo"))
    assert (server.home / "fifo").is_fifo()
    pieces = read_pieces(server.home / "fifo", len(expected), lambda: play(client))
    assert b"".join(pieces) == expected
    assert statistics.median(map(len, pieces)) <= 44100 * 4 / 25


@pytest.mark.realtime
def test_a_fifo_loses_nothing_of_a_format_that_overfills_it(server):
    song = samples(make_song(server.music / "a.flac", 1))
    client = server.start(audio_output=output("fifo", path=server.home / "fifo", format="44100:32:4"))
    heard = b"".join(read_pieces(server.home / "fifo", 4 * len(song), lambda: play(client)))
    assert heard[2::16] == song[0::4] and heard[7::16] == song[3::4]


def test_a_file_in_a_fifos_place_is_left_alone(server, songs):
    (server.home / "notes").write_text("mine")
    client = play(server.start(audio_output=output("fifo", path=server.home / "notes")))
    assert "is not a FIFO" in wait_for(lambda: client.status().get("error"))
    assert (server.home / "notes").read_text() == "mine"


def test_outputs_play_together_beside_an_unread_fifo(server, pulse):
    song = samples(make_song(server.music / "a.flac", 3))
    fifo, copy = server.home / "fifo", server.home / "copy"
    outputs = [output("fifo", path=fifo), output("pulse"), output("pipe", command=f"cat > {copy}")]
    client = play(server.start(audio_output=outputs))
    assert song in pulse.sound()
    wait_for(lambda: client.status()["state"] == "stop")
    assert copy.read_bytes() == song
    with open(fifo, "rb", buffering=0) as late:
        assert song.endswith(late.read(1 << 20))


def test_a_command_that_ends_is_reported_and_started_again(server):
    song = samples(make_song(server.music / "a.flac", 5))
    command = f"cd {server.home}; test -e ready && exec cat > copy"
    client = play(server.start(audio_output=output("pipe", command=command)))
    assert "the command has ended" in wait_for(lambda: client.status().get("error"))
    (server.home / "ready").touch()
    copy = server.home / "copy"
    wait_for(lambda: copy.exists() and copy.read_bytes().endswith(song[-400_000:]), "the rest of the song")


def test_a_command_that_stops_reading_is_ended_and_the_others_play_on(server, pulse):
    song = samples(make_song(server.music / "a.flac", 7))
    stuck = output("pipe", command=f"cd {server.home}; mkdir once && echo $$ > pid && exec sleep 60")
    play(server.start(audio_output=[stuck, output("pulse")]))
    server.wait_for_log("the command has stopped reading")
    wait_for(lambda: not Path("/proc", (server.home / "pid").read_text().strip()).exists(), "the command to end")
    assert song in pulse.sound()


@pytest.mark.parametrize("type, option", [("fifo", "path"), ("pipe", "command")])
def test_a_missing_option_is_named(server, type, option):
    assert f"{option} is missing" in server.refusal(audio_output=output(type))
