// Every file below `public` needs its lines here.
#include "WebPage.h"

#include <string.h>

#pragma clang diagnostic ignored "-Wc23-extensions"

#define BEGIN(name) {name, (const unsigned char[]){
#define END , 0}},

static const struct {
    const char *name;
    const unsigned char *text;
} files[] = {
BEGIN("actions.js")
#embed "public/actions.js"
END BEGIN("app.js")
#embed "public/app.js"
END BEGIN("icon.svg")
#embed "public/icon.svg"
END BEGIN("index.html")
#embed "public/index.html"
END BEGIN("replace-queue.js")
#embed "public/replace-queue.js"
END BEGIN("router.js")
#embed "public/router.js"
END BEGIN("server/protocol.js")
#embed "public/server/protocol.js"
END BEGIN("server/state.js")
#embed "public/server/state.js"
END BEGIN("style/base.css")
#embed "public/style/base.css"
END BEGIN("style/frame.css")
#embed "public/style/frame.css"
END BEGIN("style/lists.css")
#embed "public/style/lists.css"
END BEGIN("style/player.css")
#embed "public/style/player.css"
END BEGIN("style/sources.css")
#embed "public/style/sources.css"
END BEGIN("ui/controls.js")
#embed "public/ui/controls.js"
END BEGIN("ui/dialogs.js")
#embed "public/ui/dialogs.js"
END BEGIN("ui/dom.js")
#embed "public/ui/dom.js"
END BEGIN("ui/format.js")
#embed "public/ui/format.js"
END BEGIN("ui/icons.js")
#embed "public/ui/icons.js"
END BEGIN("ui/reorder.js")
#embed "public/ui/reorder.js"
END BEGIN("ui/pictures.js")
#embed "public/ui/pictures.js"
END BEGIN("ui/rows.js")
#embed "public/ui/rows.js"
END BEGIN("ui/toast.js")
#embed "public/ui/toast.js"
END BEGIN("ui/virtual-list.js")
#embed "public/ui/virtual-list.js"
END BEGIN("views/add-source.js")
#embed "public/views/add-source.js"
END BEGIN("views/collections.js")
#embed "public/views/collections.js"
END BEGIN("views/library.js")
#embed "public/views/library.js"
END BEGIN("views/picker.js")
#embed "public/views/picker.js"
END BEGIN("views/player.js")
#embed "public/views/player.js"
END BEGIN("views/playlists.js")
#embed "public/views/playlists.js"
END BEGIN("views/queue.js")
#embed "public/views/queue.js"
END BEGIN("views/search.js")
#embed "public/views/search.js"
END BEGIN("views/sources.js")
#embed "public/views/sources.js"
END };

const char *web_page_file(const char *name) {
    for (size_t index = 0; index < sizeof files / sizeof *files; index++)
        if (strcmp(files[index].name, name) == 0) return (const char *)files[index].text;
    return NULL;
}
