#pragma once
#include <stddef.h>

struct web_page_file {
    // Its path below `public`.
    const char *_Nonnull name;
    const unsigned char *_Nonnull content;
    size_t size;
};

size_t web_page_file_count(void);
struct web_page_file web_page_file(size_t index);
