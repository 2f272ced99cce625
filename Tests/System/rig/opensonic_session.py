"""Uses a server through the client library py-opensonic, which refuses a reply that lacks a required field.

Usage: opensonic_session.py PORT NAME SECRET FOLDER. It prints what it has seen, and downloads into the folder.
It runs in .build/venv, where scripts/setup has put the library.
"""

import asyncio
import json
import sys
from pathlib import Path

from libopensonic import AsyncConnection


async def sync(server):
    """As apps do it that go by tags, and then as those that search for nothing."""
    library = {}
    for group in (await server.get_artists()).index:
        for artist in group.artist:
            for album in (await server.get_artist(artist.id)).album:
                library[f"{artist.name}/{album.name}"] = (await server.get_album(album.id)).song
    songs = [song for album in library.values() for song in album]
    assert (await server.search3("", song_count=500)).song == songs
    return library, songs


async def browse(server, song):
    """The library's get_music_folders is left out, since it cannot read the reply that the specification gives."""
    assert await server.ping()
    await server.get_license(), await server.get_user("phone"), await server.get_open_subsonic_extensions()
    await server.get_indexes(), await server.get_music_directory(song.parent)
    await server.get_genres(), await server.get_album_list("newest"), await server.get_album_list2("random")
    await server.search2("post"), await server.get_random_songs(), await server.get_similar_songs2(song.artist_id)
    await server.get_artist_info2(song.artist_id), await server.get_album_info2(song.album_id)
    await server.get_top_songs(song.artist), await server.get_lyrics(song.artist, song.title)
    await server.get_lyrics_by_song_id(song.id), await server.get_scan_status(), await server.get_play_queue()
    await server.get_shares(), await server.get_podcasts(), await server.get_internet_radio_stations()


async def listen(server, songs, folder):
    song, ids = songs[0], [song.id for song in songs]
    await server.scrobble(song.id, submission=False)
    for name, options in ("raw", {}), ("opus", {"tformat": "opus", "estimate_length": True}):
        (folder / name).write_bytes(await (await server.stream(song.id, **options)).read())
    await server.scrobble(song.id), await server.star([song.id], [song.album_id]), await server.set_rating(song.id, 5)
    await server.create_playlist(name="Walk", song_ids=ids[::-1]), await server.create_bookmark(song.id, 7000)
    await server.save_play_queue(ids, ids[1], 3000)
    await server.jukebox_control("add", sids=ids), await server.jukebox_control("start")
    [playlist] = await server.get_playlists()
    await server.get_starred()
    return {
        "playing": [entry.title for entry in await server.get_now_playing()],
        "starred": [entry.title for entry in (await server.get_starred2()).song],
        "playlist": [entry.title for entry in (await server.get_playlist(playlist.id)).entry],
        "bookmarks": [bookmark.position for bookmark in await server.get_bookmarks()],
        "queue": (await server.get_play_queue()).position,
        "jukebox": (await server.jukebox_control("get")).playing,
    }


async def main(port, name, secret, folder):
    by_name = AsyncConnection("http://127.0.0.1", name, secret, port=int(port))
    by_key = AsyncConnection("http://127.0.0.1", api_key=secret, port=int(port))
    try:
        library, songs = await sync(by_name)
        await browse(by_name, songs[0])
        await by_key.token_info()
        seen = await listen(by_key, songs, Path(folder))
    finally:
        await by_name.cleanup(), await by_key.cleanup()
    print(json.dumps(seen | {"library": {album: [song.title for song in songs] for album, songs in library.items()}}))


asyncio.run(main(*sys.argv[1:]))
