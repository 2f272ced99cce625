import cmath
import hashlib
import math
import os
import random
import struct
import time
import zlib
from array import array

from mutagen import File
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


def encode(path, seconds=1, *options, source=None, seed=1, **tags):
    """Writes seeded noise, or another source of FFmpeg's, in the format that the suffix or the options choose."""
    path.parent.mkdir(parents=True, exist_ok=True)
    source = source or f"anoisesrc=r={RATE}:a=0.3:seed={seed},aformat=s16:channel_layouts=stereo"
    metadata = [word for name, value in tags.items() for word in ("-metadata", f"{name}={value}")]
    run("ffmpeg", "-v", "error", "-y", "-f", "lavfi", "-t", seconds, "-i", source, *options, *metadata, f"file:{path}")
    return path


def tones(layout, *hertz):
    """A source for `encode`, with a frequency for each channel or 0 for silence."""
    return f"aevalsrc={'|'.join(f'0.5*sin(2*PI*{frequency}*t)' for frequency in hertz)}:c={layout}:s={RATE}"


def tone_level(sound, frequency, channel=0, rate=RATE):
    """The level of a tone in the second half-second of 16-bit stereo, in dB above that of `tones`."""
    part = array("h", sound)[channel::2][rate // 2 : rate]
    amplitude = abs(sum(x * cmath.exp(-2j * math.pi * frequency * n / rate) for n, x in enumerate(part))) / (rate / 4)
    return 20 * math.log10(max(amplitude, 1e-3) / 16384)


def retag(path, title):
    song = File(path, easy=True)
    song["title"] = title
    song.save()


def make_tiny_song(path, recording, seconds=1, **tags):
    """Writes a FLAC that can be scanned but not played. Files of one `recording` have the same audio checksum."""
    sample_format = RATE << 44 | 1 << 41 | 15 << 36 | seconds * RATE
    info = struct.pack(">HH6xQ", 4096, 4096, sample_format) + hashlib.md5(str(recording).encode()).digest()
    items = [f"{name}={value}".encode() for name, value in ({"title": f"song {recording}"} | tags).items() if value]
    comments = struct.pack("<II", 0, len(items)) + b"".join(struct.pack("<I", len(item)) + item for item in items)
    blocks = struct.pack(">I", len(info)) + info + struct.pack(">I", 0x84 << 24 | len(comments)) + comments
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"fLaC" + blocks + b"\xff\xf8" + bytes(20))
    # Files that are written within one tick of the kernel's clock must still differ in their times.
    os.utime(path, ns=(time.time_ns(),) * 2)
    return path


def samples(path):
    """A song as its reference decoder plays it, in raw 16-bit little-endian samples."""
    if path.suffix == ".mp3":
        return run("lame", "--decode", "-t", path, "-", text=False)
    return run("sox", path, "-t", "raw", "-b", "16", "-e", "signed", "-L", "-", text=False)
