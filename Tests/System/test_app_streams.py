"""Songs as they are sent to Subsonic apps: files, transcodes and tracks of cue sheets."""

import contextlib
import os
import shutil
import signal
import socket
from array import array
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from rig import encode, end, make_song, output, run, samples, spawn, wait_for

# A tone that is 200 Hz higher each second, so that a piece of it tells where it was cut.
LADDER = "aevalsrc=0.4*sin(2*PI*(300+200*floor(t))*t):c={}:s={}"
CD_BYTES_PER_SECOND = 176_400
TRANSCODE_LIMIT = 16


def ladder(path, seconds, *options, layout="stereo", rate=44100):
    return encode(path, seconds, *options, source=LADDER.format(layout, rate), title=path.stem)


def cue_sheet(audio):
    tracks = "".join(f'TRACK 0{n + 1} AUDIO\nTITLE "Track {n + 1}"\nINDEX 01 00:0{2 * n}:00\n' for n in range(3))
    audio.with_suffix(".cue").write_text(f'FILE "{audio.name}" WAVE\n{tracks}')


def decoded(data, *options):
    return run("ffmpeg", "-v", "error", "-i", "-", *options, "-f", "s16le", "-", input=data, text=False)


def rungs(data):
    """The seconds of a ladder that it has. Less than a fifth of a second may follow them."""
    sound = array("h", decoded(data, "-ac", 1, "-ar", 16000))
    seconds, rest = divmod(len(sound) + 800, 16000)
    assert rest < 4000, f"{len(sound) / 16000} s"
    middles = [sound[16000 * second + 4000 :][:8000] for second in range(seconds)]
    crossings = [sum((a < 0) != (b < 0) for a, b in zip(middle, middle[1:], strict=False)) for middle in middles]
    return [round((count - 300) / 200) for count in crossings]


def ranged(app, bytes, **parameters):
    return app.get("stream", headers={"Range": f"bytes={bytes}"}, **parameters)


@contextlib.contextmanager
def stalled(app, count, **parameters):
    """Phones that take the start of a song and then read no more."""
    with contextlib.ExitStack() as stack:
        phones = []
        for _ in range(count):
            phone = stack.enter_context(socket.socket())
            phone.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            phone.settimeout(30)
            phone.connect(("127.0.0.1", app.port))
            phone.sendall(f"GET {app.target('stream', **parameters)} HTTP/1.1\r\nHost: a\r\n\r\n".encode())
            assert b"audio/" in phone.recv(1000)
            phones.append(phone)
        yield phones


def descriptors(server, file):
    """The descriptors that the server has of the file. One may close while they are listed."""
    folder = Path(f"/proc/{server.process.pid}/fd")
    with contextlib.suppress(FileNotFoundError):
        return [link.name for link in folder.iterdir() if link.readlink() == file]
    return descriptors(server, file)


@pytest.mark.quick
def test_a_raw_stream_is_the_file_in_any_range(server, pair):
    data = make_song(server.music / 'Jóga "live".flac', seconds=3, title="a").read_bytes()
    _, app = pair()
    id, size = app.ids()["a"], len(data)
    for parameters in (
        {},
        {"format": "raw", "maxBitRate": 64},
        {"maxBitRate": 0},
        {"format": "flac"},
        {"maxBitRate": 2000},
    ):
        answer = app.get("stream", id=id, **parameters)
        assert (answer.status, answer.type, answer.headers["Accept-Ranges"], answer.body) == (
            200,
            "audio/flac",
            "bytes",
            data,
        )
    for asked, first, last in (
        ("0-1", 0, 1),
        ("900-", 900, size - 1),
        ("-128", size - 128, size - 1),
        (f"7-{10**30}", 7, size - 1),
    ):
        part = ranged(app, asked, id=id)
        assert (part.status, part.headers["Content-Range"], part.body) == (
            206,
            f"bytes {first}-{last}/{size}",
            data[first : last + 1],
        )
    for asked in f"{size}-", "-0":
        part = ranged(app, asked, id=id)
        assert (part.status, part.headers["Content-Range"], part.body) == (416, f"bytes */{size}", b"")
    assert {ranged(app, asked, id=id).body for asked in ("5-2", "0-1,4-5", "a-b", "-", "")} == {data}
    for tag, status in (answer.headers["ETag"], 206), ('"1"', 200):
        assert app.get("stream", id=id, headers={"Range": "bytes=5-", "If-Range": tag}).status == status
    head = app.http("HEAD", app.target("download", id=id))
    assert (head.headers["Content-Length"], head.headers.get_filename()) == (str(size), 'Jóga "live".flac')
    assert app("getSong", id=id)["playCount"] == 0


@pytest.mark.quick
@pytest.mark.parametrize(("format", "type"), [("mp3", "audio/mpeg"), ("opus", "audio/ogg")])
def test_a_transcode_is_whole_and_starts_where_asked(server, pair, format, type):
    ladder(server.music / "cd.flac", 4, "-sample_fmt", "s16"), ladder(server.music / "aac.m4a", 4)
    (
        ladder(server.music / "mono.wav", 4, layout="mono", rate=8000),
        ladder(server.music / "surround.flac", 4, layout="5.1", rate=96000),
    )
    _, app = pair()
    for title, id in app.ids().items():
        answer = app.get("stream", id=id, format=format)
        assert (answer.type, answer.headers["Accept-Ranges"], rungs(answer.body)) == (type, "none", [0, 1, 2, 3]), title
        assert rungs(app.get("stream", id=id, format=format, maxBitRate=320, timeOffset=2).body) == [2, 3], title
        for offset in 60, 1e308:
            assert len(app.get("stream", id=id, format=format, timeOffset=offset).body) < 2000, title


@pytest.mark.parametrize("format", ["mp3", "opus"])
def test_the_bitrate_keeps_its_limit_and_an_estimated_length_is_met_with_all_the_sound(server, pair, format):
    make_song(server.music / "noise.flac", seconds=10, title="noise")
    encode(server.music / "studio.flac", 10.013, "-ar", 96000, title="studio")
    _, app = pair()
    for title, id in app.ids().items():
        for limit in 8, 32, 100, 1000:
            plain = app.get("stream", id=id, format=format, maxBitRate=limit).body
            assert 0.7 * min(limit, 320) < len(plain) * 8 / 10_000 < 1.1 * limit + 1, (title, limit)
            answer = app.get("stream", id=id, format=format, maxBitRate=limit, estimateContentLength="true")
            assert int(answer.headers["Content-Length"]) == len(answer.body) and answer.body.endswith(bytes(50))
            assert len(answer.body.rstrip(b"\0")) > 0.9 * len(answer.body)
            assert len(decoded(answer.body)) == len(decoded(plain))


@pytest.mark.quick
@pytest.mark.parametrize("format", ["mp3", "opus"])
def test_a_transcode_of_a_known_length_can_be_resumed(server, pair, format):
    make_song(server.music / "a.flac", seconds=8, title="a")
    _, app = pair()
    request = {"id": app.ids()["a"], "format": format, "estimateContentLength": "true"}
    whole = app.get("stream", **request).body
    for asked, part in ("0-1", whole[:2]), ("70000-", whole[70000:]), ("-9", whole[-9:]), ("9-40000", whole[9:40001]):
        answer = ranged(app, asked, **request)
        assert (answer.status, answer.body) == (206, part)
    assert ranged(app, f"{len(whole)}-", **request).status == 416
    assert app.http("HEAD", app.target("stream", **request)).headers["Content-Length"] == str(len(whole))
    assert ranged(app, "70000-", id=request["id"], format=format).status == 200


@pytest.mark.quick
def test_only_what_is_in_another_format_or_above_the_limit_is_transcoded(server, pair):
    files = {
        "mp3": ladder(server.music / "mp3.mp3", 3, "-b:a", "128k"),
        "flac": make_song(server.music / "flac.flac", title="flac"),
    }
    _, app = pair()
    ids = app.ids()

    def sent(title, **parameters):
        answer = app.get("stream", id=ids[title], **parameters)
        return "file" if answer.body == files[title].read_bytes() else answer.type

    assert sent("mp3", format="mp3") == sent("mp3", maxBitRate=128) == sent("mp3", format="flac") == "file"
    assert sent("mp3", maxBitRate=96) == sent("flac", maxBitRate=320) == sent("flac", format="aac") == "audio/mpeg"
    assert sent("mp3", format="opus_rg") == sent("flac", format="ogg") == "audio/ogg"
    assert rungs(app.get("stream", id=ids["mp3"], format="mp3", timeOffset=1).body) == [1, 2]


@pytest.mark.quick
@pytest.mark.parametrize("bits", ["s16", "s32"])
def test_a_cue_track_is_sent_alone_and_loses_nothing(server, pair, bits):
    disc = ladder(server.music / "disc.flac", 7, "-sample_fmt", bits)
    cue_sheet(disc)
    sound = decoded(disc.read_bytes())
    _, app = pair()
    for song, first, last in zip(app.search()["song"], (0, 2, 4), (2, 4, 7), strict=True):
        whole = app.get("download", id=song["id"])
        assert (whole.type, len(whole.body)) == (song["contentType"], song["size"])
        assert decoded(whole.body) == sound[first * CD_BYTES_PER_SECOND : last * CD_BYTES_PER_SECOND]
        for start in 0, 43, 45, 200_001:
            assert ranged(app, f"{start}-", id=song["id"], format="raw").body == whole.body[start:]
        assert rungs(app.get("stream", id=song["id"], maxBitRate=128, timeOffset=1).body) == list(
            range(first + 1, last)
        )


@pytest.mark.quick
def test_a_cue_track_ends_with_its_file(server, pair):
    cue_sheet(ladder(server.music / "disc.flac", 3))
    _, app = pair()
    song = app.songs()["Track 2"]
    answer = app.get("download", id=song["id"])
    assert (len(answer.body), rungs(answer.body)) == (song["size"], [2])


@pytest.mark.quick
def test_a_cue_track_of_a_lossy_file_stays_small(server, pair):
    cue_sheet(ladder(server.music / "mix.mp3", 7))
    _, app = pair()
    song = app.songs()["Track 2"]
    answer = app.get("download", id=song["id"])
    assert (answer.type, song["suffix"], len(answer.body), rungs(answer.body)) == (
        "audio/mpeg",
        "mp3",
        song["size"],
        [2, 3],
    )


@pytest.mark.quick
def test_offline_copies_are_used_and_a_missing_or_broken_file_is_an_error(server, scratch, pair):
    data = ladder(scratch / "nas/kept.flac", 2).read_bytes()
    gone, broken = ladder(server.music / "gone.flac", 1), ladder(server.music / "broken.flac", 3)
    client, app = pair(source={"name": "nas", "path": scratch / "nas", "keep_offline": "yes"})
    wait_for(lambda: client("sources").values("offline_files") == ["1"], "the copy")
    ids = app.ids()
    shutil.rmtree(scratch / "nas"), gone.unlink(), broken.write_bytes(b"fLaC")
    assert app.get("stream", id=ids["kept"]).body == data
    assert rungs(app.get("stream", id=ids["kept"], format="mp3").body) == [0, 1]
    for title, format, code in ("gone", "raw", 70), ("gone", "mp3", 70), ("broken", "mp3", 0):
        assert app.refusal("stream", id=ids[title], format=format) == code
        assert bytes(scratch) not in app.get("stream", id=ids[title], format=format).body


@pytest.mark.quick
@pytest.mark.parametrize("suffix", ["mp3", "flac"])
def test_a_file_that_is_cut_short_is_transcoded_as_far_as_it_goes(server, pair, suffix):
    song = encode(server.music / f"cut.{suffix}", 6, title="cut")
    song.write_bytes(song.read_bytes()[: song.stat().st_size * 3 // 4])
    _, app = pair()
    for estimate in "true", "false":
        answer = app.get("stream", id=app.ids()["cut"], format="opus", estimateContentLength=estimate)
        assert len(decoded(answer.body, "-ar", 44100)) / CD_BYTES_PER_SECOND == pytest.approx(4.45, abs=0.15)
    server.wait_for_log(f"a transcode of cut.{suffix} ends early")


@pytest.mark.quick
def test_nothing_follows_the_headers_for_a_head_request(server, pair):
    ladder(server.music / "a.flac", 1)
    _, app = pair()
    with socket.create_connection(("127.0.0.1", app.port)) as phone:
        target = app.target("stream", id=app.ids()["a"], format="mp3")
        phone.sendall(f"HEAD {target} HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n".encode())
        headers, _, rest = phone.makefile("rb").read().partition(b"\r\n\r\n")
    assert b"audio/mpeg" in headers and rest == b""


def test_stalled_phones_give_up_their_places_and_vanished_ones_leave_nothing(server, pair):
    song = make_song(server.music / "long.flac", seconds=120, title="long")
    ladder(server.music / "short.flac", 2)
    _, app = pair()
    ids = app.ids()
    with stalled(app, TRANSCODE_LIMIT + 4, id=ids["long"], format="mp3", maxBitRate=320):
        # None has been encoded to its end, which would close the file.
        wait_for(lambda: len(descriptors(server, song)) == TRANSCODE_LIMIT, "the limit to hold")
        assert rungs(app.get("stream", id=ids["short"], format="mp3").body) == [0, 1]
    with stalled(app, 3, id=ids["long"], format="raw"):
        assert len(descriptors(server, song)) >= 3
    wait_for(lambda: not descriptors(server, song), "the file to be closed")


def test_a_phone_that_never_reads_again_is_dropped(server, pair):
    song = make_song(server.music / "long.flac", seconds=60, title="long")
    _, app = pair(connection_timeout=1)
    for format in "raw", "mp3":
        with stalled(app, 1, id=app.ids()["long"], format=format, maxBitRate=320):
            wait_for(lambda: not descriptors(server, song), "the file to be closed")


def test_more_downloads_than_places_all_arrive(server, pair):
    ladder(server.music / "a.flac", 5)
    _, app = pair()
    id = app.ids()["a"]
    with ThreadPoolExecutor(2 * TRANSCODE_LIMIT) as pool:
        [body] = set(pool.map(lambda _: app.get("stream", id=id, format="mp3").body, range(2 * TRANSCODE_LIMIT)))
    assert rungs(body) == [0, 1, 2, 3, 4]


@pytest.fixture
def nas(scratch):
    """The folder `disk`, mounted at `fuse` by a process that a test may stop. As on a share, a close waits too."""
    (scratch / "disk").mkdir()
    mount = scratch / "fuse"
    mount.mkdir()
    daemon = spawn("unionfs", "-f", scratch / "disk", mount, log=scratch / "unionfs.log")
    try:
        wait_for(lambda: os.path.ismount(mount), lambda: (scratch / "unionfs.log").read_text())
        yield daemon
    finally:
        daemon.send_signal(signal.SIGCONT)
        run("fusermount3", "-uz", mount)
        end(daemon)


def test_a_disk_that_hangs_in_mid_song_holds_up_no_other_request(server, scratch, pair, nas):
    data = make_song(scratch / "disk/far.flac", seconds=60, title="far").read_bytes()
    near = ladder(server.music / "near.flac", 2)
    _, app = pair(source={"name": "nas", "path": scratch / "fuse"})
    ids = app.ids()
    with contextlib.closing(app.connect()) as connection, ThreadPoolExecutor() as pool:
        connection.request("GET", app.target("stream", id=ids["far"]))
        reply = connection.getresponse()
        nas.send_signal(signal.SIGSTOP)
        rest = pool.submit(reply.read)
        try:
            waits = Path(f"/proc/{server.process.pid}/task")
            wait_for(lambda: any(") D " in path.read_text() for path in waits.glob("*/stat")), "the read to hang")
            assert app.get("stream", id=ids["near"]).body == near.read_bytes()
            assert rungs(app.get("stream", id=ids["near"], format="opus").body) == [0, 1]
            assert not rest.done()
        finally:
            nas.send_signal(signal.SIGCONT)
        assert rest.result() == data


def test_closing_a_song_on_a_disk_that_hangs_holds_up_no_other_request(server, scratch, pair, nas):
    make_song(scratch / "disk/far.flac", seconds=120, title="far")
    near = ladder(server.music / "near.flac", 2)
    _, app = pair(source={"name": "nas", "path": scratch / "fuse"})
    ids = app.ids()
    with stalled(app, TRANSCODE_LIMIT, id=ids["far"], format="mp3", maxBitRate=320):
        # This one gets its place only from one that rests.
        assert rungs(app.get("stream", id=ids["near"], format="opus").body) == [0, 1]
        nas.send_signal(signal.SIGSTOP)
    wait_for(lambda: len(descriptors(server, scratch / "fuse/far.flac")) < TRANSCODE_LIMIT - 1, "a file to be closed")
    assert app.get("stream", id=ids["near"]).body == near.read_bytes()


def test_the_speakers_play_on_unbroken_while_every_place_transcodes(server, pulse, pair):
    song = make_song(server.music / "speakers.flac", seconds=4, title="speakers")
    make_song(server.music / "phones.flac", seconds=30, title="phones")
    client, app = pair(audio_output=output("pulse"))
    id = app.ids()["phones"]
    with ThreadPoolExecutor(TRANSCODE_LIMIT) as pool:
        downloads = [pool.submit(app.get, "stream", id=id, format="mp3") for _ in range(TRANSCODE_LIMIT)]
        client("playnow", "uri", "speakers.flac")
        assert samples(song) in pulse.sound()
        assert {download.result().type for download in downloads} == {"audio/mpeg"}
