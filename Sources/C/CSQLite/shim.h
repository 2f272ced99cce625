#pragma once
#include <sqlite3.h>

// Swift cannot call variadic C functions.
static inline int nightjar_sqlite_drop_memory_statistics(void) { return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }
