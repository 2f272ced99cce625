"""Zeroconf between two network namespaces, each with its own Avahi."""

import pytest
from rig import output, wait_for

NAME = "Nightjar @ alpha"


@pytest.fixture
def alpha(network):
    return network.alpha


@pytest.fixture
def beta(network):
    network.beta.start_bus()
    network.beta.start_avahi()
    return network.beta


@pytest.fixture
def avahi(alpha):
    alpha.start_bus()
    alpha.start_avahi()


def serve(server, host, address="any", enabled="yes"):
    return server.start(host=host, bind_to_address=[address, server.socket], zeroconf_enabled=enabled)


def sees(host, *names):
    wait_for(lambda: host.names() == sorted(names), lambda: f"{names}, seeing {host.names()}")


def test_a_folder_is_found_and_controlled_from_another_host(server, songs, alpha, beta, avahi):
    server.launch(server.music, host=alpha)
    [service] = wait_for(beta.browse, "the service")
    assert service == (NAME, alpha.address, 6600)
    assert wait_for(lambda: beta.browse("_http._tcp"), "the web player") == [(NAME, alpha.address, 6680)]
    server.wait_for_log("Scan finished")
    mpc = ["mpc", "--host", service.address, "--port", service.port]
    beta.run(*mpc, "searchadd", "title", "hyper")
    assert beta.run(*mpc, "playlist") == "Björk - Hyperballad\n"


def test_it_withdraws_on_exit(server, alpha, beta, avahi):
    server.settings["zeroconf_name"] = "Küche on %h"
    serve(server, alpha)
    assert wait_for(beta.browse, "the service") == [("Küche on alpha", alpha.address, server.port)]
    server.stop()
    sees(beta)


@pytest.mark.parametrize("rival", ["alpha", "beta"])
def test_a_collision_gives_another_name(server, network, alpha, beta, avahi, rival):
    getattr(network, rival).spawn("avahi-publish", "-s", NAME, "_mpd._tcp", 1, ready="Established")
    serve(server, alpha)
    sees(beta, NAME, f"{NAME} #2")
    assert (f"{NAME} #2", alpha.address, server.port) in beta.browse()


def test_it_outlives_a_late_start_and_restarts_of_avahi_and_the_bus(server, alpha, beta):
    client = serve(server, alpha)
    server.wait_for_log("Avahi is not running")
    assert client("ping") == []
    alpha.start_bus()
    alpha.start_avahi()
    sees(beta, NAME)
    assert server.log.count("Avahi") == 1

    for restarts_bus in False, True:
        alpha.stop_avahi()
        sees(beta)
        if restarts_bus:
            alpha.stop_bus()
            alpha.start_bus()
        alpha.start_avahi()
        sees(beta, NAME)


def test_loopback_and_disabled_servers_are_not_advertised(make_server, alpha, beta, avahi):
    servers = {name: make_server(name) for name in ("loopback", "disabled", "witness")}
    for name, server in servers.items():
        server.settings["zeroconf_name"] = name
    serve(servers["loopback"], alpha, address="127.0.0.1")
    serve(servers["disabled"], alpha, enabled="no")
    # It starts last, so the others have had their time once it is seen.
    serve(servers["witness"], alpha)
    assert wait_for(beta.names, "the witness") == ["witness"]


def test_a_stock_snapclient_finds_the_rooms_output(server, alpha, beta, avahi):
    outputs = [output("snapcast", "Hidden", port=1705, zeroconf="no"), output("snapcast", "House")]
    client = server.start(host=alpha, zeroconf_enabled="yes", audio_output=outputs)
    assert wait_for(lambda: beta.browse("_snapcast._tcp"), "the service") == [(NAME, alpha.address, 1704)]
    beta.spawn("snapclient", "--hostID", "kitchen", "--player", "file:filename=null", ready="diff to server")
    assert client("outputs").values("outputname") == ["Hidden", "House", "kitchen"]
