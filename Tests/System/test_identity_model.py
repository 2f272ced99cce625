"""Random things happen to files, with scans anywhere in between. MODEL_SEEDS and MODEL_STEPS choose the run.

The model knows nothing of scans. A rating belongs to a file. While that is away, its copy stands in for it.
The steps leave out what a scan cannot tell apart, such as which of two new copies an original became.
That includes a copy that takes its twin's path, since a scan judges change by size and time alone.
"""

import itertools
import os
import random
import shutil
from dataclasses import dataclass, field

import pytest
from rig import make_tiny_song
from rig.storage import check_data_folder, execute

pytestmark = pytest.mark.quick

SEEDS = range(int(os.environ.get("MODEL_SEEDS", 6)))
STEPS = int(os.environ.get("MODEL_STEPS", 150))
ORIGINALS = 14
OLD_YEAR = "2001"


@dataclass(eq=False)
class File:
    recording: int
    title: str
    # None while it is outside the library.
    path: object = None
    stash: object = None
    rating: str | None = None
    # Its places in the queue and in the playlist. With one of those goes an old date added.
    places: list = field(default_factory=list)
    # The other copy of its recording.
    twin: "File | None" = None
    # Where its last twin was deleted from.
    twins_path: object = None

    @property
    def stands_in_for(self):
        return [self.twin] if self.twin and not self.twin.path else []


class Household:
    def __init__(self, server, seed):
        self.server, self.random, self.numbers = server, random.Random(seed), itertools.count(100)
        self.disks = {"": server.music, "usb/": server.home / "usb"}
        self.folders = [disk / name for disk in self.disks.values() for name in "abc"]
        self.unplugged = set()
        # The recordings that have gained or lost a copy since the last check.
        self.unsettled = set()
        # The recordings with a rating that waits, because their copy has one of its own.
        self.clashing = set()
        self.files = [File(number, f"t{number}", places=[number]) for number in range(ORIGINALS)]
        for folder in self.folders:
            folder.mkdir(parents=True)
        for disk in self.disks.values():
            make_tiny_song(disk / "steady.flac", disk, title="steady")
        for file in self.files:
            file.path = self.free_path(file)
            self.write(file, file.path)
        server.settings["source"] = {"name": "usb", "path": self.disks["usb/"]}
        server.settings["auto_update"] = "yes" if seed % 2 else "no"
        self.client = server.start()
        for file in self.files:
            self.client("add", self.uri(file.path))
            self.set_rating(file)
        self.client("save", "mix")
        server.stop()
        execute(server.data / "user-data.sqlite", "UPDATE identities SET added = 1000000000")
        for path in server.data.glob("index.sqlite*"):
            path.unlink()
        self.client = server.start()

    # Helpers

    def uri(self, path):
        return next(
            name + str(path.relative_to(disk)) for name, disk in self.disks.items() if path.is_relative_to(disk)
        )

    def is_plugged_in(self, path):
        return not any(path.is_relative_to(disk) for disk in self.unplugged)

    def pick(self, wanted=lambda file: True):
        return self.random.choice([f for f in self.files if f.path and self.is_plugged_in(f.path) and wanted(f)])

    def pick_folder(self):
        return self.random.choice(list(filter(self.is_plugged_in, self.folders)))

    def free_path(self, file):
        """Names are used again and again, but a copy never takes the one that its twin has just had."""
        folder = self.pick_folder()
        numbers = self.numbers if file.twin else itertools.count()
        paths = (folder / f"{number}.flac" for number in numbers)
        return next(path for path in paths if not path.exists() and path != file.twins_path)

    def write(self, file, path):
        make_tiny_song(path, file.recording, title=file.title, comment=f"c{next(self.numbers)}")

    def set_rating(self, file):
        rating = str(next(self.numbers))
        for absent in file.stands_in_for:
            if absent.rating and file.rating in (None, absent.rating):
                absent.rating = rating
        file.rating = rating
        self.client("sticker", "set", "song", self.uri(file.path), "rating", file.rating)

    def bequeath(self, file):
        self.files.remove(file)
        self.unsettled.add(file.recording)
        if heir := file.twin:
            if heir.rating and file.rating:
                self.clashing.add(file.recording)
            heir.twin, heir.rating, heir.places = None, heir.rating or file.rating, heir.places + file.places
            heir.twins_path = file.path

    # Steps. One that has nothing to choose from raises IndexError before it changes anything.

    def rename(self):
        file = self.pick()
        file.path = file.path.rename(self.free_path(file))

    def swap_files(self):
        first = self.pick(lambda file: not file.twin)
        second = self.pick(lambda file: not file.twin and file is not first)
        self.swap(first.path, second.path)
        first.path, second.path = second.path, first.path

    def swap_folders(self):
        first, second = self.pick_folder(), self.pick_folder()
        if first != second:
            self.swap(first, second)
            for file in self.files:
                if file.path and file.path.parent in (first, second):
                    file.path = (second if file.path.parent == first else first) / file.path.name

    def swap(self, first, second):
        spare = first.rename(first.with_stem("spare"))
        self.maybe_scan()
        second.rename(first)
        self.maybe_scan()
        spare.rename(second)

    def copy(self):
        file = self.pick(lambda file: not file.twin and file.recording not in self.unsettled | self.clashing)
        file.twin = copy = File(file.recording, file.title, twin=file)
        copy.path = self.random.choice([shutil.copy, shutil.copy2])(file.path, self.free_path(copy))
        self.files.append(copy)
        self.unsettled.add(file.recording)

    def delete(self):
        file = self.pick(lambda file: file.twin or self.random.random() < 0.02)
        file.path.unlink()
        self.bequeath(file)

    def retag(self):
        file = self.pick()
        file.title = f"t{next(self.numbers)}"
        # Only its inode tells a file with new tags from a copy, be that still there or just deleted.
        needs_its_inode = file.twin or file.recording in self.unsettled & self.clashing
        self.unsettled.add(file.recording)
        if needs_its_inode or self.random.random() < 0.5:
            self.write(file, file.path)
        else:
            self.write(file, self.server.home / "draft")
            (self.server.home / "draft").rename(file.path)

    def take_out(self):
        file = self.pick()
        file.stash, file.path = file.path.rename(self.server.home / f"stash{next(self.numbers)}"), None
        self.unsettled.add(file.recording)

    def put_back(self):
        file = self.random.choice([file for file in self.files if file.stash])
        file.path, file.stash = file.stash.rename(self.free_path(file)), None
        self.unsettled.add(file.recording)

    def overwrite_with_another(self):
        file = self.pick(lambda file: file.twin or self.random.random() < 0.02)
        self.bequeath(file)
        other = File(next(self.numbers), f"t{next(self.numbers)}", file.path)
        self.write(other, other.path)
        self.files.append(other)
        self.unsettled.add(other.recording)

    def rip_again(self):
        """It is known by its path and its title, so a scan must have seen it with both, before and after."""
        self.check()
        file = self.pick(lambda file: not file.twin and file.recording not in self.clashing)
        file.recording = next(self.numbers)
        self.write(file, file.path)
        self.check()

    def unplug(self):
        if self.unplugged:
            return self.plug_in()
        disk = self.random.choice(list(self.disks.values()))
        disk.rename(f"{disk}.away")
        disk.mkdir()
        self.unplugged.add(disk)

    def plug_in(self):
        while self.unplugged:
            disk = self.unplugged.pop()
            os.rename(f"{disk}.away", disk)

    def restart(self):
        self.random.choice([self.server.stop, self.server.kill])()
        self.client = self.server.start(scanned=False)

    def rate(self):
        self.check()
        self.set_rating(self.pick())

    def maybe_scan(self):
        scope = self.random.choice(["", self.uri(self.random.choice(self.folders))])
        dice = self.random.random()
        if dice < 0.6:
            self.client("update", scope)
        if dice < 0.3:
            self.server.wait_for_scan(self.client)

    def check(self):
        self.plug_in()
        self.server.update(self.client)
        self.unsettled.clear()
        ratings, places = {}, {}
        present = {self.uri(file.path): file for file in self.files if file.path}
        for uri, file in present.items():
            for owner in *file.stands_in_for, file:
                ratings |= {uri: f"rating={owner.rating}"} if owner.rating else {}
                places |= dict.fromkeys(owner.places, uri)

        songs = [song for song in self.client("listallinfo").records() if song.get("Title", "steady") != "steady"]
        assert {song["file"]: song["Title"] for song in songs} == {uri: file.title for uri, file in present.items()}
        found = self.client("sticker", "find", "song", "", "rating").records()
        assert {song["file"]: song["sticker"] for song in found} == ratings
        assert {song["file"] for song in songs if song["Added"].startswith(OLD_YEAR)} == set(places.values())
        assert self.client.queue() == [places[place] for place in sorted(places)]
        playlist = self.client("listplaylist", "mix").values("file")
        assert {place: playlist[place] for place in places} == places


STEP_WEIGHTS = {
    Household.rename: 5,
    Household.swap_files: 2,
    Household.swap_folders: 2,
    Household.copy: 5,
    Household.delete: 3,
    Household.retag: 3,
    Household.take_out: 2,
    Household.put_back: 3,
    Household.overwrite_with_another: 1,
    Household.rip_again: 0.5,
    Household.unplug: 2,
    Household.restart: 1,
    Household.rate: 1.5,
}


@pytest.mark.parametrize("seed", SEEDS)
def test_what_a_person_attached_follows_the_recording(server, seed):
    household = Household(server, seed)
    for step in household.random.choices(list(STEP_WEIGHTS), list(STEP_WEIGHTS.values()), k=STEPS):
        print(step.__name__)
        try:
            step(household)
        except IndexError:
            continue
        household.maybe_scan()
    household.check()
    server.stop()
    check_data_folder(server.data)
