"""Finding music in the web player, and keeping playlists and tags there."""

from rig import encode, make_song, make_tiny_song, wait_for
from rig.browser import PHONE
from rig.witness import LAMB, confirm, has_sticker, reaches
from selenium.webdriver import ActionChains


def test_playlists_are_made_filled_reordered_renamed_and_deleted(server, songs, phone):
    client = server.start()
    client("save", "Taken")
    phone.open("playlists")
    phone.press("New playlist", "Playlist")
    phone.type("Name", "Taken\n")
    phone.see("There is a playlist of that name already.")
    phone.type("Name", "Mix #1\n")
    phone.see("Nothing here yet")
    phone.press("Library", "Artists", "More for Björk", "Add to playlist", "Mix #1")
    phone.see("Added to Mix #1")
    phone.press("Back", "Playlists", "Mix #1")
    phone.see_titles("Army of Me", "Hyperballad")
    phone.drag("Reorder Army of Me", down=60)
    confirm(server, ["Hyperballad", "Army of Me"], "playlist", "Mix #1")
    phone.press("Army of Me")
    reaches(client, state="play", song="1")
    phone.press("More for Hyperballad", "Remove from playlist", "More for Mix #1", "Rename")
    phone.type("Name", "Mix 2\n")
    phone.see("Mix 2")
    confirm(server, ["Army of Me"], "playlist", "Mix 2")
    phone.press("More for Mix 2", "Delete", "Delete")
    confirm(server, ["Taken"], "lsplaylists")
    assert phone.complaints() == []


def test_an_album_offers_nothing_that_needs_it_until_it_has_come(phone, client):
    controls = ["Like the album", "Download to this device", "More for the album"]
    phone.open("albums")
    phone.see_titles("Post", "Trust")
    with phone.holding("listsongs"):
        phone.press("Trust")
        wait_for(lambda: phone.screen == "album")
        assert list(filter(phone.offers, controls)) == []
    phone.see_titles(LAMB)
    assert list(filter(phone.offers, controls)) == controls


def test_a_click_counts_although_the_cover_under_it_fails(server, songs, desktop):
    encode(server.music / "Low/cover.png", 1, "-frames:v", 1, source="color=size=16x16")
    server.start()
    desktop.open("albums")
    tile = desktop.find("Trust")
    wait_for(lambda: desktop.script("return arguments[0].querySelector('img').naturalWidth", tile), "the cover")
    desktop.come_to_rest()
    ActionChains(desktop.driver).click_and_hold(tile).perform()
    desktop.script("arguments[0].querySelector('img').dispatchEvent(new Event('error'))", tile)
    ActionChains(desktop.driver).release().perform()
    desktop.see_titles(LAMB)


def test_markup_in_names_stays_text(server, phone):
    markup = "<img src=x onerror=alert(1)>'\"&amp;"
    tags = dict.fromkeys(["title", "artist", "album", "genre", "composer"], markup)
    make_song(server.music / markup / "1.flac", seconds=30, **tags)
    client = server.start()
    client("playlistadd", markup, markup)
    for screen in "playlists", "artists", "albums", "songs":
        phone.open(screen)
        wait_for(lambda screen=screen: phone.screen == screen)
        phone.see_titles(markup)
        phone.press(markup)
        phone.see("Shuffle")
    reaches(client, state="play")
    for screen in "home", "genres", "composers", "folders", "search?for=onerror", "queue":
        phone.open(screen)
        wait_for(lambda screen=screen: phone.screen == screen.split("?")[0])
        phone.see(markup)
        assert phone.script("return document.querySelector('img[src=x]')") is None
    phone.press(f"More for {markup}", "Correct tags")
    assert phone.value_of("Title") == markup
    assert phone.script("return document.querySelector('img[src=x]')") is None
    assert phone.complaints() == []


def test_a_long_list_draws_only_what_is_in_view_and_back_returns_to_the_spot(server, many_songs, phone):
    make_song(server.music / "last.flac", title="Zebra", date="1901")
    server.start()
    phone.open("songs")
    phone.see("Again")
    phone.script("document.querySelector('.screen').scrollTop = 1e9")
    phone.see("Zebra")
    assert len(phone.titles) < 40
    phone.open("artists")
    phone.see_titles("Many")
    phone.driver.back()
    phone.see("Zebra")
    phone.choose("Sort by", "Oldest")
    wait_for(lambda: phone.titles[:2] == ["Zebra", "Again"])


def test_an_entry_that_another_client_has_shifted_is_not_removed_blindly(server, songs, phone):
    client = server.start()
    client("playlistadd", "Mix", "")
    phone.open("playlist?name=Mix")
    phone.press("More for Hyperballad")
    client("playlistdelete", "Mix", 0)
    phone.see_titles("Hyperballad", LAMB)
    phone.press("Remove from playlist")
    phone.see("The playlist has changed meanwhile")
    assert client("listplaylist", "Mix").values("file") == songs[1:]


def test_a_song_without_tags_is_found_by_its_name(server, phone):
    make_song(server.music / "field recording.flac")
    server.start()
    phone.open("search?for=record")
    phone.see_titles("field recording")


def test_albums_of_one_name_are_two_and_a_compilation_is_one(server, desktop):
    for colour in "Blue", "Green":
        make_song(server.music / colour / "1.flac", album="Weezer", artist="Weezer", title=colour)
    for number, artist in enumerate(["Cy", "Bo", "Ann"], 1):
        tags = {"album": "Now", "artist": artist, "title": f"Hit {number}", "tracknumber": str(number)}
        make_song(server.music / artist / "1.flac", seconds=30, compilation="1", **tags)
    client = server.start()
    desktop.open("albums")
    desktop.see_titles("Now", "Weezer", "Weezer")
    desktop.press("Now")
    desktop.see_titles("Hit 1", "Hit 2", "Hit 3")
    desktop.press("Hit 2")
    reaches(client, state="play", song="1")
    assert client.queue() == ["Cy/1.flac", "Bo/1.flac", "Ann/1.flac"]

    desktop.open("songs")
    desktop.press("More for Green", "Go to album")
    desktop.see_titles("Green")
    desktop.open("album?name=Weezer&artist=Weezer")
    desktop.see_titles("Blue", "Green")
    desktop.open("search?for=weezer")
    album_links = "return [...document.querySelectorAll('.groups a[href^=\"#/album?\"]')].map((link) => link.href)"
    wait_for(lambda: len(set(desktop.script(album_links))) == 2, "both albums among the results")
    assert desktop.complaints() == []


def test_an_album_has_disc_headings_and_songs_without_tags_have_an_album(server, phone):
    long_title = "Symphony No. 9 in D minor, Op. 125: IV. Presto – Allegro assai – O Freunde, nicht diese Töne! " * 2
    for disc in "1", "2":
        make_song(server.music / f"Ninth/CD{disc}/1.flac", album="Ninth", discnumber=disc, title=long_title + disc)
    make_song(server.music / "Tapes/side a.flac")
    server.start()
    phone.open("albums")
    phone.see_titles("Ninth", "Tapes")
    phone.press("Ninth")
    phone.see("Disc 2")
    assert phone.text.index("Disc 1") < phone.text.index(long_title + "1") < phone.text.index("Disc 2")
    is_cut = "return [...document.querySelectorAll('.tracks .title')].some((t) => t.scrollHeight > t.clientHeight + 2)"
    assert not phone.script(is_cut)
    phone.press("Back", "Tapes")
    phone.see_titles("side a")
    assert "Disc" not in phone.text


def test_genres_composers_and_folders_lead_to_their_songs(server, phone):
    tags = {"seconds": 30, "genre": "Baroque", "composer": "Johann Bach", "composersort": "Bach, Johann"}
    for name in "Aria", "Canon":
        make_song(server.music / f"Old/Bach/{name}.flac", title=name, **tags)
    make_song(server.music / "Old/1.flac", title="Fratres", genre="Minimal", composer="Arvo Pärt", composersort="Pärt")
    client = server.start()
    phone.open("library")
    phone.press("Genres")
    phone.see_titles("Baroque", "Minimal")
    phone.press("Minimal")
    phone.see_titles("Old", "Fratres")
    phone.press("Library", "Composers")
    phone.see_titles("Johann Bach", "Arvo Pärt")
    phone.press("Johann Bach", "Canon")
    reaches(client, state="play", song="1", playlistlength="2")
    phone.press("Library", "Folders", "Old")
    phone.see_titles("Bach", "Fratres")
    phone.press("Bach", "Aria")
    reaches(client, state="play", song="0", playlistlength="2")
    assert phone.complaints() == []


def test_the_index_jumps_to_a_letter_and_each_tab_keeps_its_place(server, phone):
    for initial in "1AÉMЯ":
        for number in range(20):
            make_tiny_song(server.music / f"{initial}{number}.flac", (initial, number), title=f"{initial} {number}")
    server.start()
    at_top = "return document.elementFromPoint(150, 75).closest('.row')?.querySelector('.title').textContent"
    phone.open("library")
    phone.press("Songs", "M")
    wait_for(lambda: phone.script(at_top) == "M 0")
    assert phone.script("return document.querySelector('.letters').textContent") == "#AEMЯ"
    phone.press("Search")
    phone.type("Songs, albums, artists", "я 19")
    phone.see_titles("Я 19")
    phone.press("Home", "Library")
    wait_for(lambda: phone.script(at_top) == "M 0")
    phone.press("Search")
    phone.see_titles("Я 19")
    phone.press("Library", "Back")
    wait_for(lambda: phone.screen == "library")


def test_search_groups_what_it_finds_and_a_song_plays_on_through_its_album_or_list(server, desktop, client):
    desktop.open("search?for=bjrok")
    wait_for(lambda: sorted(desktop.titles) == ["Army of Me", "Hyperballad"])
    groups = "return [...document.querySelectorAll('.groups :is(h2, .title)')].map((part) => part.textContent)"
    expected = ["Artists", "Björk", "Albums", "Post", "Songs"]
    wait_for(lambda: desktop.script(groups) == expected, lambda: desktop.script(groups))
    desktop.press("Hyperballad")
    reaches(client, state="play", song="1", playlistlength="2")

    desktop.press("Songs")
    desktop.choose("Sort by", "Artist")
    desktop.see_titles("Army of Me", "Hyperballad", LAMB)
    desktop.press(LAMB)
    reaches(client, state="play", song="2", playlistlength="3")
    confirm(server, ["Army of Me", "Hyperballad", LAMB], "playlist")


def test_home_offers_what_was_left_played_and_liked(server, songs, desktop):
    make_song(
        server.music / "Björk/Post/3.flac", seconds=30, artist="Björk", album="Post", title="Enjoy", tracknumber="3"
    )
    make_song(server.music / "Audiobooks/1.flac", seconds=60, title="Alice", album="Wonderland")
    client = server.start()
    desktop.open()
    desktop.see("Recently added")
    assert "Recently played" not in desktop.text

    for time, song in enumerate([songs[2]] * 3 + songs[:2], 1):
        client("reportplay", song, 1_700_000_000 + 1000 * time)
    client("setbookmark", "Audiobooks/1.flac", 20)
    desktop.open("albums")
    desktop.see_titles("Post", "Trust", "Wonderland")
    desktop.press("Trust", "Like the album", f"More for {LAMB}", "Like", "Close", "Home")
    has_sticker(client, songs[2], "like", "2")
    rows = """return Object.fromEntries([...document.querySelectorAll(".part:not([hidden])")].map((part) =>
      [part.firstChild.textContent, [...part.querySelectorAll(".title")].map((title) => title.textContent)]))"""
    expected = {
        "Continue listening": ["Alice", "Post"],
        "Recently played": ["Post", "Trust"],
        "Most played": ["Trust", "Post"],
        "Favourite songs": [LAMB],
        "Favourite albums": ["Trust"],
    }
    wait_for(lambda: expected.items() <= desktop.script(rows).items(), lambda: desktop.script(rows))
    desktop.press("Next: Enjoy")
    confirm(server, ["Enjoy"], "current")
    desktop.press("Alice")
    confirm(server, ["Alice"], "current")
    assert float(client.status()["elapsed"]) >= 20


def test_a_smart_playlist_is_built_with_a_preview_and_its_rules_are_edited(server, songs, desktop):
    client = server.start()
    client("sticker", "set", "song", songs[1], "rating", 8)
    preview = "return [...document.querySelectorAll('.preview .title')].map((title) => title.textContent)"
    desktop.open("playlists")
    desktop.press("New playlist", "Smart playlist")
    desktop.see("3 songs")
    desktop.choose("Field of rule 1", "Title")
    desktop.type("Value of rule 1", '"lamb" \\')
    wait_for(lambda: desktop.script(preview) == [LAMB])
    desktop.press("Add a rule")
    desktop.choose("Field of rule 2", "Rating")
    desktop.type("Value of rule 2", "4")
    desktop.see("0 songs")
    desktop.choose("Match", "any rule")
    desktop.choose("Order", "Highest rated")
    wait_for(lambda: desktop.script(preview) == ["Hyperballad", LAMB])
    desktop.type("Name", "Best\n")
    desktop.see_titles("Hyperballad", LAMB)
    confirm(server, ["Hyperballad", LAMB], "playlist", "Best")

    desktop.press("More for Best", "Edit rules")
    assert [desktop.value_of(f"Value of rule {n}") for n in (1, 2)] == ['"lamb" \\', "4"]
    desktop.press("Remove rule 2", "Save")
    desktop.see_titles(LAMB)

    scripted = "((Artist =~ '^B') AND (!(Track == '1')))"
    client("smartsave", "Scripted", scripted, "sort", "-Track", "window", "0:7")
    before = client("smartinfo", "Scripted")
    desktop.open("playlist?name=Scripted")
    desktop.see_titles("Hyperballad")
    desktop.press("More for Scripted", "Edit rules")
    desktop.see("1 song")
    desktop.press("Save")
    wait_for(lambda: desktop.screen == "playlist")
    assert client("smartinfo", "Scripted") == before
    assert desktop.complaints() == []


def test_every_kind_of_rule_is_a_filter_that_the_server_takes_and_the_page_reads_back(chromium, client):
    browser = chromium(PHONE)
    browser.open()
    made = browser.driver.execute_async_script("""
      import("/smart-rules.js").then(({ FIELDS, filterOf, rulesOf }) => arguments[0](
        Object.entries(FIELDS).filter(([field]) => field !== "Filter").flatMap(([field, { takes, tests }]) =>
          Object.keys(tests).map((test) => {
            const rule = { field, test, value: { text: 'a "%" $& \\\\ (OR)', number: "1999", none: "" }[takes] };
            const rules = { joiner: "OR", rules: [rule, rule] };
            return [rules, filterOf(rules), rulesOf(filterOf(rules))];
          }))));""")
    assert len(made) > 40
    for rules, filter, read_back in made:
        assert read_back == rules
        assert client("count", filter).values("songs")


def test_the_tags_of_a_song_and_of_an_album_are_corrected(server, phone, client):
    [before] = client("listalbums", "(Album == 'Post')").values("albumid")
    phone.open(f"album?id={before}")
    phone.press("More for Hyperballad", "Correct tags")
    phone.find("Title").clear()
    phone.type("Title", "Hyper-Ballad\n")
    phone.see_titles("Army of Me", "Hyper-Ballad")
    phone.press("More for the album", "Correct tags")
    phone.find("Album").clear()
    phone.type("Album", "Post (Deluxe)")
    phone.type("Year", "1995\n")
    phone.see("1995")
    assert client("listalbums", "(Album == 'Post (Deluxe)')").values("albumid") == [before]
    phone.press("More for the album", "Correct tags", "Undo all corrections")
    phone.see_titles("Army of Me", "Hyperballad")
    phone.see_no("Deluxe")
