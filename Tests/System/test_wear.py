"""A small change writes little. benchmarks/load.py measures the bytes."""

import pytest
from rig import Ack, wait_for
from rig.storage import copy_of

pytestmark = pytest.mark.quick


@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_songs_are_added_to_a_long_playlist_in_place_up_to_its_limit(server, songs, line_end):
    path, line = server.playlists / "long.m3u", f"Low/1.mp3{line_end}"
    path.write_text(line * 994, newline="")
    inode = path.stat().st_ino
    client = server.start(max_playlist_length=1000)
    client("add", "Low")
    for request in ("playlistadd", "long", songs[2]), ("save", "long", "append"), ("playlistadd", "long", "Björk"):
        client(*request)
        assert path.stat().st_ino == inode
    assert path.read_bytes().decode() == line * 996 + "".join(uri + line_end for uri in songs[:2])
    with path.open("a", newline="") as file:
        file.write(line * 2)
    with pytest.raises(Ack, match="too large"):
        client("playlistadd", "long", songs[2])


def test_moves_across_a_long_queue_save_only_the_moved_entries_even_after_a_restart(server, client, songs):
    client.raw("command_list_begin\n" + 'add ""\n' * 1000 + "command_list_end")
    client = server.restart()
    for _ in range(20):
        client("move", 2999, 1)
    expected = client.queue()
    server.kill()
    with copy_of(server.data / "user-data.sqlite") as database:
        sizes = [size for (size,) in database.execute("SELECT length(entries) FROM queue_edits")]
    assert sizes == [4 * 3000] + [0, 4] * 20
    assert server.start().queue() == expected


def test_a_long_run_of_failures_is_not_logged_song_by_song(server, client, songs, scratch):
    client.raw("command_list_begin\n" + 'add ""\n' * 100 + "command_list_end")
    server.music.rename(scratch / "away")
    client("play")
    wait_for(lambda: client.status()["state"] == "stop", "the songs to fail")
    assert server.log.count("Failed to decode") == 10 and "skipped in silence" in server.log


def test_priorities_before_a_bad_argument_are_set_in_one_change(client):
    client("add", "")
    ids = client("playlistinfo").values("Id")
    version = int(client.status()["playlist"])
    with pytest.raises(Ack, match="No such song"):
        client("prioid", 7, ids[2], ids[0], 999, ids[1])
    assert [song.get("Prio") for song in client("playlistinfo").records()] == ["7", None, "7"]
    assert int(client.status()["playlist"]) == version + 1
