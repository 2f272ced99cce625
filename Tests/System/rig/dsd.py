"""Stereo DSD64 files of random bits, and the bits in what a card has played."""

import random
import struct

RATE, BLOCK, SILENCE = 2_822_400, 4096, b"\x69"
MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def make_dsd(path, length, seed):
    """Writes `length` bytes a channel, as DSF or DSDIFF. Returns both channels, with the oldest bit highest."""
    channels = [random.Random(2 * seed + side).randbytes(length) for side in (0, 1)]
    path.write_bytes(dsf(channels) if path.suffix == ".dsf" else dff(channels))
    return channels


def dsf(channels):
    length = len(channels[0])
    blocks = [side[at : at + BLOCK].ljust(BLOCK, b"\0") for at in range(0, length, BLOCK) for side in channels]
    data = b"".join(blocks).translate(MIRRORED)
    form = struct.pack("<4sQ6IQ2I", b"fmt ", 52, 1, 0, 2, 2, RATE, 1, 8 * length, BLOCK, 0)
    return (
        struct.pack("<4s3Q", b"DSD ", 28, 92 + len(data), 0)
        + form
        + struct.pack("<4sQ", b"data", 12 + len(data))
        + data
    )


def dff(channels):
    def chunk(name, *parts):
        return name + struct.pack(">Q", sum(map(len, parts))) + b"".join(parts)

    rate, layout = chunk(b"FS  ", struct.pack(">I", RATE)), chunk(b"CHNL", b"\0\2SLFTSRGT")
    properties = chunk(b"PROP", b"SND ", rate, layout, chunk(b"CMPR", b"DSD \x0enot compressed\0"))
    return chunk(b"FRM8", b"DSD ", chunk(b"FVER", b"\1\5\0\0"), properties, chunk(b"DSD ", interleave(channels)))


def interleave(lanes):
    mixed = bytearray(sum(map(len, lanes)))
    for place, lane in enumerate(lanes):
        mixed[place :: len(lanes)] = lane
    return bytes(mixed)


# For each of ALSA's formats: the width of a sample, the places of its DSD from the oldest on, and that of DoP's marker.
LAYOUTS = {
    "DSD_U8": (1, [0], None), "DSD_U16_LE": (2, [1, 0], None), "DSD_U16_BE": (2, [0, 1], None),
    "DSD_U32_LE": (4, [3, 2, 1, 0], None), "DSD_U32_BE": (4, [0, 1, 2, 3], None),
    "S24_3LE": (3, [1, 0], 2), "S24_LE": (4, [1, 0], 2), "S32_LE": (4, [2, 1], 3),
}  # fmt: skip


def bits(take, channel):
    width, places, _ = LAYOUTS[take.format.split()[0]]
    return interleave([take.sound[channel * width + place :: 2 * width] for place in places])


def markers(take, channel):
    width, _, place = LAYOUTS[take.format.split()[0]]
    return take.sound[channel * width + place :: 2 * width]
