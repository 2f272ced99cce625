"""kill -9 at random moments, over and over on one data folder. KILL_ROUNDS and KILL_SEED choose the run.

Each kind of data has a client of its own that changes it without pause. After a kill, the data must be as that
client's last OK left it, or as the one request that was under way would leave it.
"""

import copy
import os
import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from mutagen.flac import FLAC
from rig import Ack, make_song
from rig.storage import check_data_folder

pytestmark = pytest.mark.quick

ROUNDS = int(os.environ.get("KILL_ROUNDS", 15))
SEED = int(os.environ.get("KILL_SEED", 1))
STEADY = [f"steady/{number}.flac" for number in range(8)]
DISKS = ["usb", "nas"]
DISK_FILES = [f"{folder}/{number}.flac" for folder in "ab" for number in range(2)]


class Subject:
    """`change` edits a state and returns the request that does the same; `observe` reads the server's state."""

    pause = 0
    refusals = ()

    def __init__(self, server, client):
        self.server, self.random = server, random.Random(f"{SEED} {type(self).__name__}")
        self.possible, self.acknowledged = [self.observe(client)], 0

    def work(self, client):
        while True:
            state = copy.deepcopy(self.possible[0])
            request = self.change(state)
            self.possible.append(state)
            try:
                client(*request)
                self.possible, self.acknowledged = [state], self.acknowledged + 1
            except Ack as refusal:
                assert refusal.message in self.refusals, request
                self.possible.pop()
            except ConnectionError:
                return
            time.sleep(self.pause)

    def check(self, client):
        state = self.observe(client)
        assert state in self.possible, type(self).__name__
        self.possible = [state]

    def edit_list(self, songs):
        """Returns the kind of edit and its arguments."""
        kind = self.random.choice(["append", "insert", "move", "delete"]) if songs else "append"
        song, (here, there) = self.random.choice(STEADY), self.random.choices(range(len(songs) or 1), k=2)
        if len(songs) > 40:
            songs.clear()
            return ("clear",)
        if kind == "append":
            songs.append(song)
            return "add", song
        if kind == "insert":
            songs.insert(here, song)
            return "add", song, here
        if kind == "move":
            songs.insert(there, songs.pop(here))
            return "move", here, there
        del songs[here]
        return "delete", here


class Queue(Subject):
    def observe(self, client):
        return client.queue()

    def change(self, queue):
        return self.edit_list(queue)


class Options(Subject):
    CHOICES = {
        "repeat": ("repeat", [0, 1]),
        "random": ("random", [0, 1]),
        "single": ("single", [0, 1, "oneshot"]),
        "consume": ("consume", [0, 1, "oneshot"]),
        "xfade": ("crossfade", range(20)),
        "volume": ("setvol", range(101)),
    }

    def observe(self, client):
        status = client.status()
        return {name: status.get(name, "0") for name in self.CHOICES}

    def change(self, options):
        name, (command, values) = self.random.choice(list(self.CHOICES.items()))
        options[name] = str(self.random.choice(values))
        return command, options[name]


class Stickers(Subject):
    def observe(self, client):
        found = client("sticker", "find", "song", "steady", "rating").records()
        return {record["file"]: record["sticker"].removeprefix("rating=") for record in found}

    def change(self, ratings):
        song = self.random.choice(STEADY)
        if ratings.pop(song, None) and self.random.random() < 0.3:
            return "sticker", "delete", "song", song, "rating"
        ratings[song] = str(self.random.randrange(10**6))
        return "sticker", "set", "song", song, "rating", ratings[song]


class Playlists(Subject):
    def observe(self, client):
        names = client("listplaylists").values("playlist")
        return {name: client("listplaylist", name).values("file") for name in names}

    def change(self, playlists):
        name, other = self.random.sample("abcd", 2)
        if name in playlists and self.random.random() < 0.1:
            songs = playlists.pop(name)
            if other in playlists:
                return "rm", name
            playlists[other] = songs
            return "rename", name, other
        kind, *arguments = self.edit_list(playlists.setdefault(name, []))
        return f"playlist{kind}", name, *arguments


class Sources(Subject):
    """The state is each mount's songs, which must arrive after a restart without anybody asking again."""

    pause = 0.015
    # Until the songs of an earlier mount have left.
    refusals = ("Mount point busy",)

    def observe(self, client):
        files = client("listall").values("file")
        names = filter(None, client("listmounts").values("mount"))
        state = {name: set() for name in names}
        for name, _, rest in (uri.partition("/") for uri in files):
            if name in DISKS:
                state[name].add(rest)
        return state

    def change(self, mounts):
        name, file, dice = self.random.choice(DISKS), self.random.choice(DISK_FILES), self.random.random()
        if name not in mounts:
            mounts[name] = set(DISK_FILES if dice < 0.5 else [])
            return "mount", name, self.server.home / name, *([] if dice < 0.5 else ["selected"])
        if dice < 0.2:
            del mounts[name]
            return "unmount", name
        if dice < 0.3:
            mounts[name] = set(DISK_FILES)
            return "sourceset", name, "import", "all"
        mounts[name] ^= {file}
        return "import" if file in mounts[name] else "unimport", f"{name}/{file}"


class Wanderers:
    """Songs that are retagged, renamed, moved by copying, vanish and return during scans. Each keeps its sticker."""

    COUNT = 60

    def __init__(self, server):
        self.server, self.random, self.clock = server, random.Random(SEED), 10**9
        self.paths = [server.music / f"wander/{number % 8}/{number}.flac" for number in range(self.COUNT)]
        self.titles = [self.word() for _ in self.paths]
        for path, title in zip(self.paths, self.titles, strict=True):
            make_song(path, seconds=0.05, title=title, artist=self.word())

    def word(self):
        return "".join(self.random.choices("abc", k=4))

    def present(self):
        music = self.server.music
        return {str(path.relative_to(music)): n for n, path in enumerate(self.paths) if path.is_relative_to(music)}

    def label(self, client):
        for uri, number in self.present().items():
            client("sticker", "set", "song", uri, "number", number)

    def disturb(self):
        number, dice = self.random.randrange(self.COUNT), self.random.random()
        path, self.clock = self.paths[number], self.clock + 1
        if dice < 0.4:
            draft = shutil.copy(path, self.server.home / "draft.flac")
            song, self.titles[number] = FLAC(draft), self.word()
            song.update(title=self.titles[number], artist=[self.word(), self.word()], album=self.word())
            song.save()
            os.utime(draft, (self.clock, self.clock))
            os.rename(draft, path)
        else:
            folder = self.server.home / "away" if dice < 0.5 else self.server.music / f"wander/{self.clock % 20}"
            folder.mkdir(exist_ok=True)
            self.paths[number] = folder / f"{self.clock}.flac"
            if self.random.random() < 0.3:
                shutil.copy(path, self.paths[number])
                path.unlink()
            else:
                path.rename(self.paths[number])

    def work(self, client):
        while True:
            for _ in range(4):
                self.disturb()
            try:
                client(self.random.choice(["update", "rescan"]), "wander")
            except ConnectionError:
                return
            time.sleep(0.02)

    def check(self, client):
        client("update")
        self.server.wait_for_scan(client)
        present = self.present()
        songs = client("find", "(base 'wander')").records()
        assert {song["file"]: song["Title"] for song in songs} == {uri: self.titles[n] for uri, n in present.items()}
        found = client("sticker", "find", "song", "wander", "number").records()
        assert {song["file"]: song["sticker"] for song in found} == {uri: f"number={n}" for uri, n in present.items()}


def test_what_was_acknowledged_survives_kills_at_random_moments(server):
    for uri in STEADY:
        make_song(server.music / uri, seconds=0.05, title="steady")
    for disk in DISKS:
        for uri in DISK_FILES:
            make_song(server.home / disk / uri, seconds=0.05, album=disk)
    wanderers, moments = Wanderers(server), random.Random(SEED)
    client = server.start(source_roots=server.home)
    wanderers.label(client)
    subjects = [kind(server, client) for kind in (Queue, Options, Stickers, Playlists, Sources)]
    parts, interrupted_scans = [*subjects, wanderers], 0

    for round in range(ROUNDS):
        with ThreadPoolExecutor(len(parts)) as pool:
            workers = [pool.submit(part.work, server.connect()) for part in parts]
            time.sleep(moments.uniform(0, 0.2))
            interrupted_scans += "updating_db" in client.status()
            server.kill()
        while server.clients:
            server.clients.pop().close()
        for worker in workers:
            worker.result()
        if moments.random() < 0.2:
            server.launch()
            time.sleep(moments.uniform(0, 0.04))
            server.kill()
        try:
            check_data_folder(server.data)
            client = server.start()
            for part in parts:
                part.check(client)
        except Exception as error:
            error.add_note(f"in round {round} of seed {SEED}")
            raise

    counts = {type(subject).__name__: subject.acknowledged for subject in subjects}
    print(f"{ROUNDS} kills, {interrupted_scans} of them during a scan; acknowledged changes: {counts}")
    assert all(counts.values())
