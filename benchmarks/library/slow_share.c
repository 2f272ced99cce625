// Preloaded into a server: each call that opens or examines a path below $SHARE takes 2 ms longer.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { microseconds_per_call = 2000 };

/// A relative path is in the share if the folder that it starts from is.
static void delay(int folder, const char *path) {
    char start[PATH_MAX] = "";
    if (path[0] != '/' && folder != AT_FDCWD) {
        char link[64];
        snprintf(link, sizeof link, "/proc/self/fd/%d", folder);
        if (readlink(link, start, sizeof start - 1) > 0) path = start;
    }
    const char *share = getenv("SHARE");
    if (strncmp(path, share, strlen(share)) == 0) usleep(microseconds_per_call);
}

#define TAKE_MODE                 \
    va_list rest;                 \
    va_start(rest, flags);        \
    int mode = va_arg(rest, int); \
    va_end(rest)

#define SLOW_OPEN(name)                          \
    int name(const char *path, int flags, ...) { \
        TAKE_MODE;                               \
        delay(AT_FDCWD, path);                   \
        return REAL(name)(path, flags, mode);    \
    }

#define SLOW_STAT(name, type)                         \
    int name(const char *path, struct type *status) { \
        delay(AT_FDCWD, path);                        \
        return REAL(name)(path, status);              \
    }

SLOW_OPEN(open)
SLOW_OPEN(open64)
SLOW_STAT(stat, stat)
SLOW_STAT(lstat, stat)
SLOW_STAT(stat64, stat64)
SLOW_STAT(lstat64, stat64)

int openat64(int folder, const char *path, int flags, ...) {
    TAKE_MODE;
    delay(folder, path);
    return REAL(openat64)(folder, path, flags, mode);
}

int statx(int folder, const char *path, int flags, unsigned mask, struct statx *status) {
    delay(folder, path);
    return REAL(statx)(folder, path, flags, mask, status);
}

DIR *opendir(const char *path) {
    delay(AT_FDCWD, path);
    return REAL(opendir)(path);
}
