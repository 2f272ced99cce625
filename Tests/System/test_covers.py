import base64
import os
import random

import pytest
from mutagen import File
from mutagen.flac import Picture
from rig import Ack, make_song, run

JPEG = b"\xff\xd8\xff\xe0"


def fetch(client, command, uri):
    client("binarylimit", 1 << 19)
    data = b""
    while chunk := dict(client(command, uri, len(data)))["binary"]:
        data += chunk
    return data


def test_cover_files_by_any_common_name(server):
    names = [
        "cover.jpg",
        "Folder.JPG",
        "FRONT.jpeg",
        "album.png",
        "Cover.webp",
        "front.gif",
        "folder.bmp",
        "cover.tiff",
    ]
    for number, name in enumerate(names):
        image = make_song(server.music / f"{number}/a.flac", seconds=0.1).with_name(name)
        run("ffmpeg", "-v", "error", "-f", "lavfi", "-i", "color=size=16x16", "-frames:v", 1, image)
    client = server.start()
    for number, name in enumerate(names):
        assert fetch(client, "albumart", f"{number}/a.flac") == (server.music / f"{number}/{name}").read_bytes()


@pytest.mark.quick
def test_a_disc_has_its_albums_cover_but_an_album_not_its_artists(server):
    for folder in ("CD1", "Disc 2", "disk_03", "cd4", "Discovery"):
        make_song(server.music / f"a/{folder}/a.flac", seconds=0.1)
    (server.music / "a/folder.jpg").write_bytes(JPEG + b"album")
    (server.music / "a/cd4/front.jpg").write_bytes(JPEG + b"own")
    client = server.start()
    for folder in ("CD1", "Disc 2", "disk_03"):
        assert fetch(client, "albumart", f"a/{folder}/a.flac") == JPEG + b"album"
    assert fetch(client, "albumart", "a/cd4/a.flac") == JPEG + b"own"
    with pytest.raises(Ack, match="No file exists"):
        client("albumart", "a/Discovery/a.flac", 0)


@pytest.mark.parametrize("name", ["a.flac", "a.ogg", "a.opus"])
def test_a_large_embedded_picture_stands_in_for_damaged_cover_files(server, scratch, name):
    picture = Picture()
    picture.type, picture.mime, picture.data = 3, "image/jpeg", JPEG + random.Random(1).randbytes(3 << 20)
    (server.music / "a").mkdir()
    run("ffmpeg", "-v", "error", "-i", make_song(scratch / "a.flac"), server.music / "a" / name)
    file = File(server.music / "a" / name)
    if name == "a.flac":
        file.add_picture(picture)
    else:
        file["metadata_block_picture"] = base64.b64encode(picture.write()).decode()
    file["title"] = "After the picture"
    file.save()
    (server.music / "a/cover.jpg").touch()
    (server.music / "a/folder.jpg").write_text("<html>Not found</html>")
    client = server.start()
    assert client("lsinfo", "a").values("Title") == ["After the picture"]
    for command, uri in [("readpicture", f"a/{name}"), ("albumart", f"a/{name}"), ("albumart", "a/")]:
        assert fetch(client, command, uri) == picture.data


@pytest.mark.parametrize(
    ("cover", "others"),
    [
        ("AlbumArt.jpg", ["AlbumArtSmall.jpg"]),
        ("AlbumArt_{1A2B}_Large.jpg", ["AlbumArt_{1A2B}_Small.jpg", "AlbumArtSmall.jpg"]),
        ("Band - Album - Front.jpg", ["Band - Album - Back Cover.jpg", "Scans/front.jpg"]),
        ("Artwork/01-cover.jpg", ["Artwork/00-back.jpg", "band.jpg"]),
        ("Back in Black (front).jpg", ["Front Line Assembly - CD.jpg"]),
        ("../Scans/FrontCover.jpg", []),
    ],
)
def test_covers_as_people_name_and_file_them(server, cover, others):
    folder = make_song(server.music / 'a/12" Vinyl 02/a.flac', seconds=0.1).parent
    for name in [cover, *others]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(JPEG + name.encode())
    assert fetch(server.start(), "albumart", 'a/12" Vinyl 02/a.flac') == JPEG + cover.encode()


def test_a_large_folder_shows_each_change_of_its_covers(server):
    folder = make_song(server.music / "all/a.flac", seconds=0.1).parent
    for number in range(600):
        (folder / f"{number}.txt").touch()
    # Only a folder that has not just changed is remembered.
    os.utime(folder, (1, 1))
    client = server.start()
    with pytest.raises(Ack, match="No file exists"):
        client("albumart", "all/a.flac", 0)
    for name in "Band - Front.JPG", "folder.jpg", "cover.jpg":
        (folder / name).write_bytes(JPEG + name.encode())
        assert fetch(client, "albumart", "all/a.flac") == JPEG + name.encode()
        os.utime(folder, (1, 1))
        assert fetch(client, "albumart", "all/a.flac") == JPEG + name.encode()
