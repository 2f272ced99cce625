"""Waits until the server shows what a page has asked of it."""

from Tests.testbed import wait_for

# The title of the third of the sample songs.
LAMB = 'The "Lamb" \\ Live'


def confirm(server, expected, *arguments):
    def lines():
        return server.mpc("--format=%title%", *arguments)

    wait_for(lambda: lines() == expected, lambda: f"{expected}, not {lines()}")


def reaches(client, **expected):
    wait_for(lambda: expected.items() <= client.status().items(), lambda: f"{expected} in {client.status()}")


def has_sticker(client, uri, name, value):
    """None stands for no such sticker."""

    def found():
        return dict(line.split("=") for line in client("sticker", "list", "song", uri).values("sticker")).get(name)

    wait_for(lambda: found() == value, lambda: f"{name}={value}, not {found()}")
