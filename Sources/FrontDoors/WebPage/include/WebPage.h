#pragma once

/// The text of a file below `public`, or NULL.
const char *web_page_file(const char *name);
