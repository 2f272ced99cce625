"""The small additions of MPD 0.25."""

import pytest
from rig import Ack, make_tiny_song

pytestmark = pytest.mark.quick


def test_a_connection_can_have_accents_ignored(server, songs):
    client = server.start(search_style="mpd")
    assert client("stringnormalization") == [] == client("search", "artist", "bjork")
    option = [("stringnormalization", "strip_diacritics")]
    assert client("stringnormalization", "available") == option
    client("stringnormalization", "enable", "strip_diacritics")
    assert client("stringnormalization") == option
    assert client("search", "artist", "bjork").values("file") == songs[:2]
    assert server.connect()("search", "artist", "bjork") == [] == client("find", "artist", "Bjork")
    client("stringnormalization", "clear")
    assert client("search", "artist", "bjork") == []
    with pytest.raises(Ack, match=r"\[2@0\]"):
        client("stringnormalization", "enable", "other")


def test_a_discs_subtitle_is_shown_only_to_who_asks_for_it(server):
    make_tiny_song(server.music / "a.flac", 1, discsubtitle="Encores")
    client = server.start()
    assert client("list", "discsubtitle") == [("DiscSubtitle", "Encores")]
    client("tagtypes", "all")
    assert "DiscSubtitle" not in dict(client("find", "discsubtitle", "Encores"))
    client("tagtypes", "enable", "DiscSubtitle")
    assert client("lsinfo", "a.flac").values("DiscSubtitle") == ["Encores"]
