"""Sound cards with chosen formats, a mixer and a plug to pull, behind the real libasound. card.c says how they play."""

from pathlib import Path
from typing import NamedTuple

from Tests.testbed import C_COMPILER, output, run

BY_CARD = """
KIND_type.card.lib "LIBRARY"
KIND.hw {
    @args [ CARD DEV ] @args.CARD.type string @args.DEV.type integer
    @func refer name { @func concat strings [ "cards." $CARD ".KIND" ] }
}
"""


class Take(NamedTuple):
    """What a card played between one opening and the next."""

    format: str
    sound: bytes


def build_library(folder):
    source = Path(__file__).with_name("card.c")
    run(*C_COMPILER, "-Wall", "-Werror", "-shared", "-fPIC", "-DPIC", "-o", folder / "card.so", source, "-lasound")


class Card:
    """`hw:CARD=NAME`, with a mixer of that name. A server's first card is also `default`, behind ALSA's `plug`."""

    def __init__(self, server, library_folder, name="DAC", formats="S16_LE", rates="44100", channels="2"):
        self.name = name
        self.folder = server.home / "cards" / name
        self.folder.mkdir(parents=True)
        self.set_volume(50)
        self.plug()
        configuration = server.home / "asound.conf"
        if not configuration.exists():
            by_card = BY_CARD.replace("LIBRARY", str(library_folder / "card.so"))
            default = f'pcm.default {{ type plug slave.pcm "hw:CARD={name}" }}\nctl.default "hw:CARD={name}"\n'
            configuration.write_text(by_card.replace("KIND", "pcm") + by_card.replace("KIND", "ctl") + default)
        limits = f'formats "{formats}" rates "{rates}" channels "{channels}"'
        with configuration.open("a") as file:
            file.write(f'cards.{name}.pcm {{ type card folder "{self.folder}" {limits} }}\n')
            file.write(f'cards.{name}.ctl {{ type card folder "{self.folder}" }}\n')

    def output(self, **options):
        return output("alsa", self.name, **{"device": f"hw:CARD={self.name}"} | options)

    def plug(self):
        (self.folder / "plug").touch()

    def unplug(self):
        (self.folder / "plug").unlink()

    def volume(self):
        return int((self.folder / "volume").read_text())

    def set_volume(self, percent):
        (self.folder / "volume").write_text(f"{percent:3}")

    def has_run_dry(self):
        return (self.folder / "underruns").exists()

    def takes(self):
        """Those in which anything was played. A format reads like "S16_LE 44100 2"."""
        parts = [file.read_bytes().partition(b"\n") for file in sorted(self.folder.glob("take.*"))]
        return [Take(line.decode(), sound) for line, _, sound in parts if sound]

    def sound(self):
        return b"".join(take.sound for take in self.takes())
