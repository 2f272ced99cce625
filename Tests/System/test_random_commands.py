"""Every listed command with arguments that no client would send, while the server plays.

RANDOM_COMMAND_ROUNDS makes the run longer, and RANDOM_COMMAND_SEED makes it another.
"""

import collections
import contextlib
import os
import random
import socket

import pytest
from rig import Ack, make_song, wait_for

pytestmark = pytest.mark.quick

ROUNDS = int(os.environ.get("RANDOM_COMMAND_ROUNDS", "40"))
SEED = int(os.environ.get("RANDOM_COMMAND_SEED", "1"))

INTEGERS = [sign * (2**bits + step) for bits in (1, 8, 16, 31, 32, 63, 64) for step in (-1, 0) for sign in (1, -1)]
FLOATS = ["nan", "-nan", "inf", "-inf", "+inf", "1e308", "-1e308", "1e-320", "1e-7", "-0", "0x1p62", "3.99999", "1."]
NUMBERS = [*map(str, INTEGERS), *FLOATS, "0", "+0", "+1", "999999999", "+999999999", "-999999999", "+2147483647"]
TEXTS = ["", " ", ":", ".", "..", "a//b", "-", "+", "%", "\\", '"', "(", "\udcff", "a\rb", "é" * 200, "a" * 8000]
FILTERS = [
    "(artist == {})", "(any contains {})", "(any matches {})", "(title =~ {})", "(!(file starts_with {}))", "(base {})",
    "(modified-since {})", "(added-since {})", "(AudioFormat =~ {})", "((track != {}) AND (prio >= 0))",
    "(sticker:a >= {})", "(date < {})", "(duration > {})", "(played-since {})", "(albumid == {})", "(artistid == {})",
    "((sticker:b != {}) OR (added-since '1d'))",
]  # fmt: skip

# Well-formed requests, so that an odd argument gets past the checks of its neighbours. Capitals name a kind of value.
SHAPES = """
    add URI|add URI N|addid URI N|addid SONG|findadd FILTER sort TAG window RANGE position N
    load LIST RANGE N|delete RANGE|deleteid ID|move RANGE N|moveid ID N|swap N N|swapid ID ID|shuffle RANGE
    prio N RANGE RANGE|prioid N ID|rangeid ID TIMES|addtagid ID TAG TEXT|cleartagid ID TAG|playlistinfo RANGE
    playlistid ID|plchanges N RANGE|plchangesposid N RANGE|playlistfind FILTER sort TAG window RANGE
    playlistsearch FILTER window RANGE|play N|playid ID|pause FLAG|seek N N|seekid ID N|seekcur N|setvol N|volume N
    crossfade N|mixrampdb N|mixrampdelay N|random FLAG|repeat FLAG|single FLAG|consume FLAG|replay_gain_mode auto
    find FILTER sort TAG window RANGE|search FILTER sort TAG window RANGE|search any TEXT window RANGE
    count FILTER group TAG|searchcount FILTER group TAG|list TAG FILTER group TAG|list TAG window RANGE
    lsinfo URI|listall URI|listallinfo URI|listfiles URI|update URI|rescan URI|readcomments URI|getfingerprint URI
    albumart SONG N|readpicture SONG N|binarylimit 64|searchpaths TEXT window RANGE|tagtypes enable TAG
    protocol enable hide_playlists_in_root|save LIST|save LIST append|save LIST replace|rm LIST|rename LIST LIST
    playlistadd LIST URI|playlistadd LIST URI N|playlistclear LIST|playlistdelete LIST RANGE|playlistmove LIST RANGE N
    listplaylist LIST RANGE|listplaylistinfo LIST RANGE|searchplaylist LIST FILTER window RANGE|playlistlength LIST
    searchaddpl LIST FILTER window RANGE position N|sticker set song SONG NAME N|sticker inc song SONG NAME N
    sticker dec song SONG NAME N|sticker get song SONG NAME|sticker set filter FILTER NAME N|sticker list playlist LIST
    sticker find song URI NAME gt N sort value_int window RANGE|sticker delete song SONG NAME|stickernamestypes song
    subscribe NAME|unsubscribe NAME|sendmessage NAME TEXT|enableoutput FLAG|disableoutput FLAG|toggleoutput FLAG
    outputset FLAG NAME N|moveoutput null|partition NAME|newpartition NAME|delpartition NAME|idle player
    mount NAME FOLDER|mount NAME FOLDER selected|unmount NAME|sourceset NAME keep_offline yes|import NAME|unimport NAME
    stringnormalization enable strip_diacritics
    listroots FOLDER|searchadd any TEXT position N|listartists FILTER sort TAG window RANGE
    listalbums FILTER sort TAG window RANGE|listsongs FILTER sort TAG window RANGE
    addnext uri URI|movenext N|playnow playlist LIST|replacequeue filter FILTER song SONG position N undo N
    replacequeue uri URI shuffle FLAG|restorequeue N
    randommode album|randommode song|autoplay songs FILTER|autoplay albums FILTER|autoplay similar FILTER|autoplay off
    sleeptimer N|sleeptimer album|history FILTER window RANGE|lyrics URI|chapters URI|tagset URI TAG TEXT
    tagreset URI TAG|smartsave NAME FILTER sort TAG window RANGE|smartinfo NAME|find FILTER sort sticker:a window RANGE
    keyadd NAME|keydelete NAME
    findtagset FILTER TAG TEXT|findtagreset FILTER TAG|listcomposers FILTER sort TAG window RANGE|playorder RANGE
    listgenres FILTER window RANGE|listletters songs FILTER sort TAG|listletters albums FILTER sort TAG
    searchalbums TEXT window RANGE|searchartists TEXT window RANGE|topalbums recent window RANGE|songgain URI
    reportplay SONG N|reportstart SONG|setbookmark SONG N|similarsongs SONG N|songinfo SONG
    loudness URI|outputset FLAG equalizer FOLDER
"""


class Requests:
    def __init__(self, songs, folder, dead_url):
        self.random = random.Random(SEED)
        self.shapes = collections.defaultdict(list)
        for shape in SHAPES.strip().replace("\n", "|").split("|"):
            command, *arguments = shape.split()
            self.shapes[command].append(arguments)
        self.kinds = {
            "N": ["0", "1", "2"], "FLAG": ["0", "1"], "RANGE": ["0", "1:", "0:2", "1:1"], "TIMES": ["1:2", ":", "3:"],
            "SONG": songs, "URI": [*songs, "", "Björk", dead_url], "LIST": ["a", "b"], "NAME": ["a", "b"],
            "TAG": ["artist", "title", "track"], "TEXT": ["o", "bjork"], "FOLDER": [folder, f"file://{folder}"],
            "FILTER": ["(artist != '')", "(any contains 'o')", "(any matches 'bjork')"], "ID": ["1"],
        }  # fmt: skip

    def odd(self, kind):
        pick = self.random.choice
        if kind == "FILTER":
            return pick(FILTERS).format("'" + pick(NUMBERS + TEXTS) + "'")
        if kind in ("RANGE", "TIMES"):
            return ":".join(pick(["", "0", "1", "2147483647", pick(NUMBERS), pick(NUMBERS)]) for _ in range(2))
        return pick(NUMBERS if kind in ("N", "ID", "FLAG") else TEXTS)

    def argument(self, kind, oddness):
        if self.random.random() >= oddness:
            return self.random.choice(self.kinds.get(kind, [kind]))
        return self.odd(self.random.choice([kind, kind, kind, *self.random.sample(["N", "RANGE", "TEXT"], 1)]))

    def make(self, command):
        """One request of each shape, and one of no shape."""
        for shape in self.shapes.get(command, [[]]):
            yield [self.argument(kind, 1 / (len(shape) + 0.5)) for kind in shape]
        yield [self.argument(kind, 0.7) for kind in self.random.choices(list(self.kinds), k=self.random.randint(1, 4))]


@pytest.fixture
def dead_url():
    """Of a port that is taken, so that nobody else can listen on it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}/a.mp3"


def resume(client, songs):
    """Undoes what would make later commands trivial, and gives ids that exist."""
    client("partition", "default")
    client("moveoutput", "null")
    client("enableoutput", 0)
    if not 3 <= int(client.status()["playlistlength"]) < 100:
        client("clear")
        for uri in songs * 2:
            client("add", uri)
    with contextlib.suppress(Ack):
        client("play")
    return client("playlistinfo").values("Id") or ["1"]


def test_each_gets_an_ok_or_an_ack_and_the_server_plays_on(server, scratch, dead_url):
    songs = ["Björk/1.flac", "Björk/2.flac", "Low/1.mp3"]
    for uri in songs:
        make_song(server.music / uri, seconds=4, artist=uri.split("/")[0], title="One", tracknumber="1")
    disk = make_song(scratch / "disk/a.flac").parent
    client = server.start(source_roots=disk)
    requests = Requests(songs, disk, dead_url)
    # Wrong passwords are answered slowly on purpose.
    commands = sorted(set(client("commands").values("command")) - {"close", "kill", "password"})
    assert set(requests.shapes) <= set(commands)
    answers = collections.Counter()
    for _ in range(ROUNDS):
        for number, command in enumerate(requests.random.sample(commands, len(commands))):
            if number % 8 == 0:
                requests.kinds["ID"] = resume(client, songs)
            for arguments in requests.make(command):
                client.send(command, *arguments)
                if command == "idle":
                    client.write("noidle\n")
                try:
                    reply = client.read_reply()
                    answers["OK"] += 1
                except Ack as refusal:
                    assert refusal.command == command and refusal.message
                    answers["ACK"] += 1
                except OSError as error:
                    pytest.fail(f"{command} {[str(argument)[:60] for argument in arguments]}: {error}")
                else:
                    assert command != "status" or not {"nan", "inf", "-inf"} & {value for _, value in reply}
                    if command == "unimport":
                        client("import", "")
                        server.wait_for_scan(client)
    print(dict(answers))
    assert min(answers["OK"], answers["ACK"]) > answers.total() / 5

    # What was stored must also load again.
    client = server.restart()
    client("clear")
    resume(client, songs)
    wait_for(lambda: float(client.status().get("elapsed", 0)) > 0.1, client.status)
