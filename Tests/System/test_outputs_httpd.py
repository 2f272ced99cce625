"""The httpd output, judged by decoding what its listeners receive."""

import contextlib
import math
import socket
import threading
from array import array
from pathlib import Path

import pytest
from rig import free_port, make_song, output, run, samples, wait_for

pytestmark = pytest.mark.realtime

REQUEST = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
WAV_HEADER = 44


class Listener:
    def __init__(self, port, request=REQUEST, reads=True):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self.socket.sendall(request)
        self.stream = self.socket.makefile("rb")
        self.status = int(self.stream.readline().split()[1])
        self.headers = dict(line.decode().strip().split(": ", 1) for line in iter(self.stream.readline, b"\r\n"))
        self.body = bytearray()
        self.thread = threading.Thread(target=self.read, daemon=True)
        if reads:
            self.thread.start()

    def read(self):
        while piece := self.stream.read1():
            self.body += piece

    def everything(self):
        wait_for(lambda: not self.thread.is_alive(), "the stream to end")
        return bytes(self.body)

    def wait_for_more(self, count):
        goal = len(self.body) + count
        wait_for(lambda: len(self.body) >= goal, "more of the stream")

    def close(self):
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        self.socket.close()


class Radio:
    def __init__(self, server):
        self.server, self.port, self.listeners = server, free_port(), []

    def start(self, **options):
        block = output("httpd", port=self.port, bind_to_address="127.0.0.1", **options)
        client = self.server.start(audio_output=block)
        client("add", "")
        return client

    def listen(self, *arguments, **options):
        self.listeners.append(Listener(self.port, *arguments, **options))
        return self.listeners[-1]


@pytest.fixture
def radio(server):
    station = Radio(server)
    yield station
    for listener in station.listeners:
        listener.close()


def make_tones(path, seconds, rate=44100, bits=16):
    run("sox", "-n", "-r", rate, "-b", bits, "-c", 2, path, "synth", seconds, "sine", 440, "sine", 1000, "vol", 0.5)


def decode(stream, format="s16le", *options):
    # A WAV stream has no length, which FFmpeg counts as a fault at its end.
    strict = [] if stream.startswith(b"RIFF") else ["-xerror"]
    return run("ffmpeg", "-v", "error", *strict, "-i", "-", *options, "-f", format, "-", input=stream, text=False)


def check_tones(stream):
    """Returns the seconds of sound in a stream, whose middle must have the pitches and level of make_tones."""
    sound = array("h", decode(stream, "s16le", "-ar", 44100))
    loud = [index for index in range(0, len(sound), 2) if abs(sound[index]) > 4000]
    sound = sound[loud[0] : loud[-1]]
    middle = len(sound) // 4 * 2
    for channel, pitch in enumerate((440, 1000)):
        part = sound[middle + channel :: 2][:4410]
        turn = 2 * math.pi * pitch / 44100
        level = abs(sum(x * complex(math.cos(n * turn), math.sin(n * turn)) for n, x in enumerate(part))) / 2205
        assert level == pytest.approx(16384, rel=0.1)
    return len(sound) / 2 / 44100


@pytest.mark.parametrize(
    "options, media_type",
    [
        ({"encoder": "lame", "bitrate": 128}, "audio/mpeg"),
        ({"encoder": "lame", "quality": 4}, "audio/mpeg"),
        ({"encoder": "opus", "bitrate": 96000, "vbr": "no"}, "audio/ogg"),
        ({"encoder": "vorbis", "quality": "5.0"}, "audio/ogg"),
        ({"encoder": "flac"}, "audio/flac"),
        ({"encoder": "flac", "oggflac": "yes"}, "audio/ogg"),
        ({"encoder": "wave"}, "audio/wav"),
    ],
    ids=str,
)
def test_early_and_late_listeners_hear_songs_of_different_formats(server, radio, options, media_type):
    make_tones(server.music / "1.flac", 0.6)
    make_tones(server.music / "2.flac", 1.9, rate=96000, bits=24)
    client = radio.start(**options)
    early = radio.listen()
    client("play")
    # Far enough into the second song that the first has left the encoder: Vorbis holds back half a second.
    wait_for(lambda: (status := client.status()).get("song") == "1" and float(status["elapsed"]) > 0.4)
    late = radio.listen()
    assert early.headers["Content-Type"] == media_type
    assert check_tones(early.everything()) == pytest.approx(2.5, abs=0.01)
    assert 0.5 < check_tones(late.everything()) < 2
    assert "ignored" not in server.log


@pytest.mark.parametrize("encoder", ["flac", "wave"])
@pytest.mark.parametrize("bits", [16, 24])
def test_lossless_streams_are_exact(server, radio, encoder, bits):
    files = [server.music / f"{n}.flac" for n in range(2)]
    for file in files:
        run("sox", "-R", "-n", "-r", 48000, "-b", bits, "-c", 2, file, "synth", 0.37, "whitenoise", "pinknoise")
    client = radio.start(encoder=encoder)
    listener = radio.listen()
    client("play")
    expected = b"".join(decode(file.read_bytes(), "s32le") for file in files)
    assert decode(listener.everything(), "s32le").strip(b"\0") == expected.strip(b"\0")


@pytest.mark.quick
def test_bitrate_is_obeyed(server, radio):
    make_song(server.music / "a.flac")
    client = radio.start(encoder="lame", bitrate=96)
    listener = radio.listen()
    client("play")
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=bit_rate", "-of", "csv=p=0", "-"]
    assert int(run(*probe, input=listener.everything(), text=False)) == 96000


def test_a_listener_stays_through_pause_and_seek(server, radio):
    song = samples(make_song(server.music / "a.flac", 30))
    client = radio.start(encoder="wave")
    listener = radio.listen()
    client("play")
    listener.wait_for_more(50_000)
    client("pause", 1)
    wait_for(lambda: listener.body.endswith(bytes(200_000)), "silence")
    client("pause", 0)
    wait_for(lambda: any(listener.body[-100:]), "sound")
    client("seekcur", 29)
    before, _, after = listener.everything()[WAV_HEADER:].partition(bytes(200_000))
    heard, tail = before + after.strip(b"\0"), song[29 * 44100 * 4 :]
    assert heard.endswith(tail)
    assert len(heard) - len(tail) > len(before) and song.startswith(heard[: -len(tail)])


def test_always_on_sends_silence_while_stopped(server, radio):
    song = samples(make_song(server.music / "a.flac"))
    client = radio.start(encoder="wave", always_on="yes", format="44100:16:2")
    listener = radio.listen()
    listener.wait_for_more(10_000)
    client("play")
    wait_for(lambda: song + bytes(400_000) in listener.body, "the song and then silence")
    client("play")
    wait_for(lambda: listener.body.count(song) == 2, "the song again")


def test_titles_come_between_the_sound_whatever_the_tags_hold(server, radio):
    tags = [{"artist": "Björk", "title": "It's"}, {"title": "a';StreamUrl='b\r\nX: y"}]
    tags.append({"artist": "é" * 1900, "title": "é" * 1900})
    files = [make_song(server.music / f"{n}.flac", 0.6, **tag) for n, tag in enumerate(tags)]
    client = radio.start(encoder="wave", name="Home\rX: y", genre="Pop")
    listener = radio.listen(b"GET / HTTP/1.0\r\nIcy-MetaData: 1\r\n\r\n")
    client("play")
    assert listener.headers["icy-name"] == "Home X: y" and listener.headers["icy-genre"] == "Pop"
    rest, interval, sound, blocks = listener.everything(), int(listener.headers["icy-metaint"]), b"", []
    while len(rest) > interval:
        end = interval + 1 + 16 * rest[interval]
        sound, rest, block = sound + rest[:interval], rest[end:], rest[interval + 1 : end]
        blocks += [block.rstrip(b"\0").decode()] if block else []
    assert b"".join(map(samples, files)) in sound + rest
    assert blocks[0] == "StreamTitle='Björk - It's';" and len(blocks) == 3
    assert all(block.index("';") == len(block) - 2 and block.isprintable() for block in blocks)


def test_a_listener_that_does_not_read_is_dropped_and_delays_nobody(server, radio):
    song = samples(make_song(server.music / "a.flac", 30))
    # So many bytes a second that the kernel's buffers soon fill.
    client = radio.start(encoder="wave", format="44100:32:8", max_clients=2)
    radio.listen(reads=False)
    listener = radio.listen()
    assert radio.listen().status == 503
    client("play")
    wait_for(lambda: radio.listen(b"HEAD / HTTP/1.0\r\n\r\n").status == 200, "a free place")
    left = listener.body[WAV_HEADER + 3 :: 32]
    assert len(left) > 5 * 44100 and song[1::4].startswith(left)


def test_bad_requests_are_refused(radio):
    radio.start()
    assert radio.listen(b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n").status == 405
    assert radio.listen(b"\r\n").status == 400
    assert radio.listen(b"GET /" + b"a" * 16380).status == 400


def test_the_port_is_open_only_while_the_output_is_enabled(radio):
    client = radio.start()
    listener = radio.listen()
    client("disableoutput", 0)
    assert listener.everything() == b""
    with pytest.raises(ConnectionRefusedError):
        radio.listen()
    client("enableoutput", 0)
    assert radio.listen().status == 200


def test_a_taken_port_is_reported_and_used_once_it_is_free(server, songs, radio):
    with socket.create_server(("127.0.0.1", radio.port)):
        client = radio.start()
        client("play")
        assert "Address already in use" in wait_for(lambda: client.status().get("error"))
    wait_for(lambda: "error" not in client.status())
    radio.listen().wait_for_more(10_000)


def test_a_unix_socket_serves_the_stream(server):
    song, path = samples(make_song(server.music / "a.flac")), server.home / "radio"
    client = server.start(audio_output=output("httpd", bind_to_address=path, encoder="wave"))
    client("add", "")
    with socket.socket(socket.AF_UNIX) as listener:
        listener.settimeout(30)
        listener.connect(str(path))
        listener.sendall(REQUEST)
        with listener.makefile("rb") as stream:
            assert stream.readline() == b"HTTP/1.1 200 OK\r\n"
            client("play")
            assert song in stream.read()


def test_a_listener_that_leaves_while_nothing_plays_frees_its_place(radio):
    radio.start(max_clients=1)
    listener = radio.listen()
    assert radio.listen().status == 503
    listener.close()
    wait_for(lambda: radio.listen().status == 200, "a free place")


def test_a_head_request_is_answered_after_the_client_has_closed_its_side(radio):
    radio.start()
    with socket.create_connection(("127.0.0.1", radio.port), timeout=30) as caller:
        caller.sendall(b"HEAD / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        caller.shutdown(socket.SHUT_WR)
        with caller.makefile("rb") as stream:
            reply = stream.read()
    assert reply.startswith(b"HTTP/1.1 200 OK") and reply.endswith(b"\r\n\r\n") and b"chunked" not in reply


def test_serving_costs_threads_only_while_someone_is_connected(server, radio):
    def serving_threads():
        names = []
        for task in Path("/proc", str(server.process.pid), "task").iterdir():
            with contextlib.suppress(OSError):
                names.append((task / "comm").read_text())
        return [name for name in names if name.startswith(("MHD", "encoder"))]

    client = radio.start(encoder="wave", always_on="yes")
    assert not serving_threads()
    for leave in (lambda: radio.listeners[-1].close(), lambda: client("disableoutput", 0)):
        radio.listen().wait_for_more(10_000)
        # The encoder's, the HTTP server's, and the listener's own.
        assert len(serving_threads()) == 3
        leave()
        wait_for(lambda: not serving_threads(), "the threads to end")
