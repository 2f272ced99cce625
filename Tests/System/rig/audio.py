import random
import zlib

from mutagen.easyid3 import EasyID3
from mutagen.flac import FLAC

from Tests.testbed import run

RATE = 44100
FRAME_BYTES = 4


def make_song(path, seconds=0.5, **tags):
    """Writes 16-bit stereo noise, different for each file name, as FLAC or MP3. A tag's value may be a list."""
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = random.Random(zlib.crc32(bytes(path)[-32:])).randbytes(round(seconds * RATE) * FRAME_BYTES)
    if path.suffix == ".flac":
        raw = ["--force-raw-format", "--endian=little", "--sign=signed", "--channels=2", "--bps=16"]
        run("flac", "-0", "--force", *raw, f"--sample-rate={RATE}", "-o", path, "-", input=noise, text=False)
        written = FLAC(path)
    else:
        run("lame", "-r", "-s", RATE / 1000, "--scale", 0.25, "-f", "-", path, input=noise, text=False)
        written = EasyID3()
    written.update(tags)
    written.save(path)
    return path


def samples(path):
    """A song as its reference decoder plays it, in raw 16-bit little-endian samples."""
    if path.suffix == ".mp3":
        return run("lame", "--decode", "-t", path, "-", text=False)
    return run("sox", path, "-t", "raw", "-b", "16", "-e", "signed", "-L", "-", text=False)
