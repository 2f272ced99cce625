"""Rooms, the signal path and the measuring of loudness in the web player."""

import pytest
from rig import output, wait_for
from rig.relay import relay_without_policy
from rig.rooms import listed


@pytest.fixture
def client(server, songs, web, house):
    server.settings["replaygain_analysis"] = "yes"
    house.client = server.start(audio_output=[house.output(), output("null", "Study", format="48000:16:2")])
    return house.client


def test_each_room_has_a_switch_and_a_slider(phone, client, house):
    phone.open("settings")
    phone.see("Signal path")
    room = house.join("<b>hall")
    phone.slide("Volume of <b>hall", 35)
    phone.press("<b>hall")
    wait_for(lambda: [listed(client)["<b>hall"][name] for name in ("volume", "outputenabled")] == ["35", "0"])
    client("outputset", house.id_of("<b>hall"), "volume", 80)
    wait_for(lambda: phone.value_of("Volume of <b>hall") == "80")
    room.close()
    phone.see("<b>hall (not connected)")
    wait_for(lambda: "Loudness is measured" in phone.text or "Measuring loudness" in phone.text)


def test_the_signal_path_follows_the_music(server, phone, client, house, songs):
    house.join("hall")
    with relay_without_policy(server.settings["web_port"]) as phone.address:
        phone.open("settings")
        phone.find("Volume of hall")
        assert phone.accessibility_faults() == []
        phone.press("Signal path")
        phone.see("Nothing is playing")
        client("add", songs[0])
        client("play")
        for text in "Bit-perfect", "Encoded with FLAC", "Resampled 44.1 kHz to 48 kHz", "Not bit-perfect":
            phone.see(text)
        phone.come_to_rest()
        assert phone.accessibility_faults() == []
