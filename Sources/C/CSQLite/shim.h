#pragma once
#include <sqlite3.h>

// Swift cannot call variadic C functions.
static inline int nightjar_sqlite_drop_memory_statistics(void) { return sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0); }

static inline int nightjar_sqlite_write_nothing_on_close(sqlite3 *database) {
    return sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, (int *)0);
}
