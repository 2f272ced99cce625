"""Songs without gain tags are measured, and then play equally loud."""

import contextlib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from rig import encode, make_song, retag, tones, wait_for
from rig.dsd import make_dsd
from rig.tap import power


@pytest.fixture(autouse=True)
def analysis(server):
    server.settings["replaygain_analysis"] = "yes"


def noise(path, decibels, seconds=3, layout="stereo", rate=44100, **tags):
    """It swells and fades, so that the gates matter."""
    source = f"anoisesrc=r={rate}:c=pink:seed=1,tremolo=f=0.5:d=0.95,volume={decibels}dB"
    channels = {"mono": 1, "stereo": 2, "5.1": 6, "7.1": 8}[layout]
    return encode(
        path, seconds, source=f"{source},pan={layout}|" + "|".join(f"c{n}=c0" for n in range(channels)), **tags
    )


def reference(*paths):
    """FFmpeg's integrated loudness of the files as one programme."""
    inputs = [word for path in paths for word in ("-i", path)]
    graph = f"concat=n={len(paths)}:v=0:a=1,ebur128=metadata=1,ametadata=print:key=lavfi.r128.I:file=-"
    printed = subprocess.check_output(["ffmpeg", "-v", "error", *inputs, "-lavfi", graph, "-f", "null", "-"], text=True)
    return float(re.findall(r"I=(\S+)", printed)[-1])


def measured(client, uri, field="track_gain"):
    """The thread has idle priority, so beside other tests it takes many times its usual time."""
    wait_for(lambda: client("loudness", uri).values(field), f"{field} of {uri}", 300)
    return {name: value if name == "origin" else float(value) for name, value in client("loudness", uri)}


def settle(client):
    def is_over():
        progress = dict(client("loudness"))
        return progress["waiting"] == "0" and "measuring" not in progress

    wait_for(is_over, "the measuring", 300)


def test_the_figures_agree_with_ffmpeg(server):
    files = [
        noise(server.music / "a.flac", -3),
        noise(server.music / "b.mp3", -20),
        noise(server.music / "c.m4a", -10, rate=48000),
        noise(server.music / "d.wav", -10, layout="mono", rate=22050),
        noise(server.music / "e.flac", -10, layout="5.1", rate=96000),
        noise(server.music / "f.flac", -10, layout="7.1"),
        noise(server.music / "g.opus", -10, rate=48000),
    ]
    make_dsd(server.music / "h.dsf", 400_000, 1)
    client = server.start()
    for file in [*files, server.music / "h.dsf"]:
        found = measured(client, file.name)
        assert found["track_loudness"] == pytest.approx(reference(file), abs=0.1), file.name
        assert found["track_gain"] == pytest.approx(-18 - found["track_loudness"], abs=0.011)


def test_an_album_is_one_programme_and_follows_its_songs(server):
    files = [noise(server.music / f"A/{n}.flac", -5 * n, 10, album="A", artist="X") for n in (1, 2)]
    files.append(noise(server.music / "A/3.flac", -2, 10, album="A", artist="X", replaygain_track_gain="-1.5 dB"))
    client = server.start()
    first, second = (measured(client, f"A/{n}.flac", "album_gain") for n in (1, 2))
    assert first["album_loudness"] == second["album_loudness"] == pytest.approx(reference(*files), abs=0.1)
    assert second["album_peak"] > first["track_peak"] > second["track_peak"]
    assert measured(client, "A/3.flac") == {"origin": "tags", "track_gain": -1.5}

    files.pop().unlink()
    server.update(client)
    wanted = pytest.approx(reference(*files), abs=0.1)
    wait_for(lambda: measured(client, "A/1.flac")["album_loudness"] == wanted, "the album's new level", 300)


def test_songs_play_equally_loud_and_their_files_stay_as_they_are(server, tap):
    files = [noise(server.music / f"{name}.flac", level, album="A") for name, level in [("loud", 0), ("soft", -8)]]
    before = [(file.read_bytes(), file.stat().st_mtime_ns) for file in files]
    client = server.start(replaygain="track", audio_output=tap.output(format="*:16:*"))
    gain = measured(client, "soft.flac", "album_gain")["track_gain"]
    assert client("songgain", "soft.flac").values("track_gain") == [f"{gain:g}"]
    for mode, difference in ("track", 0), ("album", 8):
        client("replay_gain_mode", mode)
        loud, soft = (power(tap.play(client, file.name)) for file in files)
        assert loud - soft == pytest.approx(difference, abs=0.1)
    assert [(file.read_bytes(), file.stat().st_mtime_ns) for file in files] == before


def test_the_gain_that_lame_notes_by_itself_gives_way_to_a_measurement(server):
    song = make_song(server.music / "a.mp3", 2, album="A")
    assert server.start(replaygain_analysis="no")("loudness", "a.mp3").values("origin") == ["tags"]
    found = measured(server.restart(replaygain_analysis="yes"), "a.mp3", "album_gain")
    assert found["track_loudness"] == pytest.approx(reference(song), abs=0.1)


def test_a_result_follows_its_song_but_not_other_audio(server):
    song = noise(server.music / "a.flac", -10)
    client = server.start()
    first = measured(client, "a.flac")
    server.stop()
    retag(song.rename(server.music / "b.flac"), "New")
    client = server.start()
    server.update(client)
    assert measured(client, "b.flac") == first
    settle(client)
    assert client("loudness").values("done") == ["0"]

    noise(server.music / "b.flac", -20)
    server.update(client)
    assert measured(client, "b.flac")["track_gain"] == pytest.approx(first["track_gain"] + 10, abs=0.05)


def test_the_tracks_of_a_cue_sheet_are_measured_one_by_one(server):
    encode(server.music / "a.flac", 4, source="aevalsrc='if(gt(t,2),0.05,0.5)*sin(2*PI*1000*t)':c=stereo")
    tracks = "".join(f"TRACK 0{n + 1} AUDIO\nINDEX 01 00:0{2 * n}:00\n" for n in (0, 1))
    (server.music / "a.cue").write_text(f'TITLE "A"\nFILE "a.flac" WAVE\n{tracks}')
    client = server.start()
    levels = [measured(client, f"a.cue/track000{n}")["track_loudness"] for n in (1, 2)]
    assert levels == pytest.approx([-6.02, -26.02], abs=0.05)


def test_silent_short_and_broken_songs_do_not_stop_it(server):
    encode(server.music / "1.flac", 1, source=tones("stereo", 0, 0))
    noise(server.music / "2.flac", -10, 0.2)
    cut = noise(server.music / "3.flac", -10)
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    ruined = noise(server.music / "4.flac", -10)
    ruined.write_bytes(ruined.read_bytes()[:8400])
    noise(server.music / "5.flac", -10)
    client = server.start()
    found = [measured(client, f"{n}.flac") for n in (1, 2, 3, 5)]
    assert [(song["track_gain"] == 0, "track_loudness" in song) for song in found] == [(True, False)] * 2 + [
        (False, True)
    ] * 2
    settle(client)
    assert client("loudness", "4.flac") == [("origin", "none")]


def test_queued_songs_go_first_at_idle_priority_and_progress_shows(server, scratch):
    song = encode(scratch / "long.flac", 600, source="aevalsrc=0.1*sin(2*PI*100*t):c=mono:s=8000")
    for number in range(1000):
        os.link(song, server.music / f"{number:03}.flac")
    shutil.copy(noise(scratch / "last.flac", -10), server.music / "zzz.flac")
    client = server.start()

    def policies():
        found = []
        for task in Path(f"/proc/{server.process.pid}/task").iterdir():
            with contextlib.suppress(OSError):
                found += [os.sched_getscheduler(int(task.name))] if (task / "comm").read_text() == "loudness\n" else []
        return found

    wait_for(lambda: os.SCHED_IDLE in policies(), "an idle thread")
    client("add", "zzz.flac")
    measured(client, "zzz.flac")
    progress = dict(client("loudness"))
    assert int(progress["waiting"]) > 500 and int(progress["done"]) + int(progress["waiting"]) == 1001


def test_an_album_that_grows_while_it_is_measured_ends_up_whole(server, faults):
    for track in 1, 2:
        noise(server.music / f"A/CD 1/{track}.flac", -30 - track, album="A", artist="X", disc=1, track=track)
    server.start(replaygain_analysis="no")
    faults.set("hang_open", server.music / "A/CD 1")
    client = server.restart(replaygain_analysis="yes")
    faults.wait_until_held()
    encode(server.music / "A/CD 2/late.flac", 3, source=tones("mono", 1000), album="A", artist="X", disc=2)
    server.update(client, "A/CD 2")
    assert client("loudness").values("measuring") == ["A/CD 1/1.flac"]
    faults.clear("hang_open")
    wanted = measured(client, "A/CD 2/late.flac", "album_gain")["album_peak"]
    assert measured(client, "A/CD 1/1.flac")["album_peak"] == wanted == pytest.approx(0.5, abs=0.001)


def test_results_are_kept_while_a_new_index_has_only_part_of_their_album(server, faults):
    uris = [f"A/CD {disc}/1.flac" for disc in (1, 2)]
    for disc, uri in enumerate(uris, 1):
        noise(server.music / uri, -10 * disc, album="A", artist="X", disc=disc)
    client = server.start()
    before = [measured(client, uri, "album_gain") for uri in uris]
    server.stop()
    (server.data / "index.sqlite").unlink()
    noise(server.music / "A/new.flac", -10, 0.5)
    faults.set("hang_open", server.music / "A/CD 2")
    client = server.start(scanned=False)
    wait_for(lambda: len(client("listall").values("file")) == 2, "the songs that can be read")
    client("add", uris[0])
    client("add", "A/new.flac")
    measured(client, "A/new.flac")
    assert measured(client, uris[0]) == before[0]

    faults.clear("hang_open")
    server.wait_for_scan(client)
    settle(client)
    assert [measured(client, uri) for uri in uris] == before
    assert client("loudness").values("done") == ["1"]


def test_a_scan_whose_last_change_was_announced_before_its_end_is_followed(server, faults):
    client = server.start()
    noise(server.music / "a/1.flac", -10)
    (server.music / "b").mkdir()
    (server.music / "b/1.flac").write_text("no music")
    faults.set("hang_open", server.music / "b")
    listener = server.connect()
    client("update")
    assert listener("idle", "database") == [("changed", "database")]
    faults.clear("hang_open")
    server.wait_for_scan(client)
    wait_for(lambda: client("loudness", "a/1.flac").values("origin") == ["measured"], "the measuring", 300)


def test_a_song_that_was_out_of_reach_is_measured_once_it_is_queued(server):
    song = noise(server.music / "a.flac", -10)
    server.start(replaygain_analysis="no")
    away = song.rename(server.home / "away.flac")
    client = server.restart(replaygain_analysis="yes")
    wait_for(lambda: client("loudness").values("out_of_reach") == ["1"], "the attempt", 300)
    away.rename(song)
    client("add", "a.flac")
    assert measured(client, "a.flac")["origin"] == "measured"
    assert [client("loudness").values(name) for name in ("done", "out_of_reach")] == [["1"], ["0"]]


def test_nothing_is_measured_unless_it_is_asked_for(server):
    noise(server.music / "a.flac", -10)
    client = server.start(replaygain_analysis="no")
    assert (client("loudness"), client("loudness", "a.flac")) == ([("analysis", "0")], [("origin", "none")])
