import contextlib
import ctypes
import os
import struct

IN_OPEN = 0x20
IN_ISDIR = 0x4000_0000
EVENT = struct.Struct("iIII")


@contextlib.contextmanager
def opened_files(root):
    """Gives a set that afterwards holds the relative path of each file below `root` that any process opened."""
    libc = ctypes.CDLL(None)
    opened = set()
    with open(libc.inotify_init1(os.O_NONBLOCK), "rb", buffering=0) as events:
        folders = {libc.inotify_add_watch(events.fileno(), bytes(path), IN_OPEN): path for path in root.glob("**/")}
        assert -1 not in folders, "inotify refused a watch"
        yield opened
        while data := events.read(1 << 16):
            while data:
                watch, mask, _, length = EVENT.unpack_from(data)
                name, data = data[EVENT.size :][:length].rstrip(b"\0"), data[EVENT.size + length :]
                if not mask & IN_ISDIR:
                    opened.add(str((folders[watch] / os.fsdecode(name)).relative_to(root)))
