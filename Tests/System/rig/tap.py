"""A pipe output whose sound a test can read."""

import math
from array import array

from Tests.testbed import output, wait_for


class Tap:
    """It takes sound as fast as it comes."""

    def __init__(self, server):
        self.server = server
        self.file = server.home / "tap"
        self.done = server.home / "tap-done"

    def output(self, **options):
        return output("pipe", command=f"cat >>{self.file}; touch {self.done}", **options)

    def play(self, client, uri=""):
        """Returns all that comes of playing a song or a folder."""
        self.file.write_bytes(b"")
        self.done.unlink(missing_ok=True)
        for request in ["clear"], ["add", uri], ["play"]:
            client(*request)
        wait_for(lambda: client.status()["state"] == "stop" and self.done.exists(), "the end")
        assert "error" not in client.status()
        return self.file.read_bytes()


def power(sound):
    """Of the middle half of some 16-bit sound, in dB below full scale."""
    part = array("h", sound)[len(sound) // 8 : len(sound) * 3 // 8]
    return 10 * math.log10(sum(sample * sample for sample in part) / len(part) / 32768**2 + 1e-20)
