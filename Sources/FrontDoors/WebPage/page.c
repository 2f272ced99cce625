// Every file below `public` needs its lines here.
#include "WebPage.h"

#include <string.h>

#pragma clang diagnostic ignored "-Wc23-extensions"

// A text ends at a zero that is put after it.
#define TEXT(name) {name, (const unsigned char[]){
#define END , 0}, 0},

static const unsigned char icon_192_png[] = {
#embed "public/icon-192.png"
};
static const unsigned char icon_512_png[] = {
#embed "public/icon-512.png"
};

static const struct web_page_file files[] = {
{"icon-192.png", icon_192_png, sizeof icon_192_png},
{"icon-512.png", icon_512_png, sizeof icon_512_png},
TEXT("actions.js")
#embed "public/actions.js"
END TEXT("app.js")
#embed "public/app.js"
END TEXT("icon.svg")
#embed "public/icon.svg"
END TEXT("index.html")
#embed "public/index.html"
END TEXT("manifest.webmanifest")
#embed "public/manifest.webmanifest"
END TEXT("memory.js")
#embed "public/memory.js"
END TEXT("music.js")
#embed "public/music.js"
END TEXT("news.js")
#embed "public/news.js"
END TEXT("offline/downloads.js")
#embed "public/offline/downloads.js"
END TEXT("offline/install.js")
#embed "public/offline/install.js"
END TEXT("offline/store.js")
#embed "public/offline/store.js"
END TEXT("playback/deck.js")
#embed "public/playback/deck.js"
END TEXT("playback/device-memory.js")
#embed "public/playback/device-memory.js"
END TEXT("playback/device-queue.js")
#embed "public/playback/device-queue.js"
END TEXT("playback/device.js")
#embed "public/playback/device.js"
END TEXT("playback/gain.js")
#embed "public/playback/gain.js"
END TEXT("playback/lock-screen.js")
#embed "public/playback/lock-screen.js"
END TEXT("playback/lookups.js")
#embed "public/playback/lookups.js"
END TEXT("playback/player.js")
#embed "public/playback/player.js"
END TEXT("playback/reports.js")
#embed "public/playback/reports.js"
END TEXT("playback/sleep-timer.js")
#embed "public/playback/sleep-timer.js"
END TEXT("playback/speakers.js")
#embed "public/playback/speakers.js"
END TEXT("playback/streams.js")
#embed "public/playback/streams.js"
END TEXT("playback/tracks.js")
#embed "public/playback/tracks.js"
END TEXT("router.js")
#embed "public/router.js"
END TEXT("server/marks.js")
#embed "public/server/marks.js"
END TEXT("server/protocol.js")
#embed "public/server/protocol.js"
END TEXT("server/state.js")
#embed "public/server/state.js"
END TEXT("service-worker.js")
#embed "public/service-worker.js"
END TEXT("smart-rules.js")
#embed "public/smart-rules.js"
END TEXT("style/base.css")
#embed "public/style/base.css"
END TEXT("style/collections.css")
#embed "public/style/collections.css"
END TEXT("style/controls.css")
#embed "public/style/controls.css"
END TEXT("style/frame.css")
#embed "public/style/frame.css"
END TEXT("style/lists.css")
#embed "public/style/lists.css"
END TEXT("style/mini-player.css")
#embed "public/style/mini-player.css"
END TEXT("style/panels.css")
#embed "public/style/panels.css"
END TEXT("style/player.css")
#embed "public/style/player.css"
END TEXT("style/settings.css")
#embed "public/style/settings.css"
END TEXT("style/sheets.css")
#embed "public/style/sheets.css"
END TEXT("ui/corrections.js")
#embed "public/ui/corrections.js"
END TEXT("ui/covers.js")
#embed "public/ui/covers.js"
END TEXT("ui/dialogs.js")
#embed "public/ui/dialogs.js"
END TEXT("ui/dom.js")
#embed "public/ui/dom.js"
END TEXT("ui/explain.js")
#embed "public/ui/explain.js"
END TEXT("ui/fields.js")
#embed "public/ui/fields.js"
END TEXT("ui/format.js")
#embed "public/ui/format.js"
END TEXT("ui/hero.js")
#embed "public/ui/hero.js"
END TEXT("ui/icons.js")
#embed "public/ui/icons.js"
END TEXT("ui/letter-index.js")
#embed "public/ui/letter-index.js"
END TEXT("ui/library-list.js")
#embed "public/ui/library-list.js"
END TEXT("ui/marks.js")
#embed "public/ui/marks.js"
END TEXT("ui/pictures.js")
#embed "public/ui/pictures.js"
END TEXT("ui/reorder.js")
#embed "public/ui/reorder.js"
END TEXT("ui/rows.js")
#embed "public/ui/rows.js"
END TEXT("ui/screen.js")
#embed "public/ui/screen.js"
END TEXT("ui/song-menu.js")
#embed "public/ui/song-menu.js"
END TEXT("ui/toast.js")
#embed "public/ui/toast.js"
END TEXT("ui/virtual-list.js")
#embed "public/ui/virtual-list.js"
END TEXT("views/frame/banner.js")
#embed "public/views/frame/banner.js"
END TEXT("views/frame/keyboard.js")
#embed "public/views/frame/keyboard.js"
END TEXT("views/frame/login.js")
#embed "public/views/frame/login.js"
END TEXT("views/frame/mini-player.js")
#embed "public/views/frame/mini-player.js"
END TEXT("views/frame/navigation.js")
#embed "public/views/frame/navigation.js"
END TEXT("views/home.js")
#embed "public/views/home.js"
END TEXT("views/library/album.js")
#embed "public/views/library/album.js"
END TEXT("views/library/downloads.js")
#embed "public/views/library/downloads.js"
END TEXT("views/library/folders.js")
#embed "public/views/library/folders.js"
END TEXT("views/library/names.js")
#embed "public/views/library/names.js"
END TEXT("views/library/playlists.js")
#embed "public/views/library/playlists.js"
END TEXT("views/library/shelves.js")
#embed "public/views/library/shelves.js"
END TEXT("views/library/smart-playlist.js")
#embed "public/views/library/smart-playlist.js"
END TEXT("views/player/backdrop.js")
#embed "public/views/player/backdrop.js"
END TEXT("views/player/controls.js")
#embed "public/views/player/controls.js"
END TEXT("views/player/devices.js")
#embed "public/views/player/devices.js"
END TEXT("views/player/now-playing.js")
#embed "public/views/player/now-playing.js"
END TEXT("views/player/outputs.js")
#embed "public/views/player/outputs.js"
END TEXT("views/player/signal-path.js")
#embed "public/views/player/signal-path.js"
END TEXT("views/player/sleep.js")
#embed "public/views/player/sleep.js"
END TEXT("views/player/timed-text.js")
#embed "public/views/player/timed-text.js"
END TEXT("views/player/up-next.js")
#embed "public/views/player/up-next.js"
END TEXT("views/search.js")
#embed "public/views/search.js"
END TEXT("views/settings/add-source.js")
#embed "public/views/settings/add-source.js"
END TEXT("views/settings/keys.js")
#embed "public/views/settings/keys.js"
END TEXT("views/settings/picker.js")
#embed "public/views/settings/picker.js"
END TEXT("views/settings/settings.js")
#embed "public/views/settings/settings.js"
END TEXT("views/settings/sources.js")
#embed "public/views/settings/sources.js"
END };

size_t web_page_file_count(void) { return sizeof files / sizeof *files; }

struct web_page_file web_page_file(size_t index) {
    struct web_page_file file = files[index];
    if (file.size == 0) file.size = strlen((const char *)file.content);
    return file;
}
