// Preloaded into a server, to give it slow, hung or failing disks and a wrong clock. faults.py describes the faults.
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

enum { text_size = 4096 };

/// Opens the file of this name in the folder of faults.
static int open_fault(const char *name, int flags) {
    char path[text_size];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS"), name);
    return syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0644);
}

/// Whether the fault is set. Its value goes into `value`.
static bool read_fault(const char *name, char value[text_size]) {
    int file = open_fault(name, O_RDONLY);
    if (file < 0) return false;
    ssize_t length = read(file, value, text_size - 1);
    close(file);
    value[length > 0 ? length : 0] = 0;
    return length > 0;
}

/// Whether the fault is set for a prefix of this path.
static bool applies(const char *name, const char *path) {
    char prefix[text_size];
    return read_fault(name, prefix) && strncmp(path, prefix, strlen(prefix)) == 0;
}

/// Waits for as long as the fault applies, and notes the path in the file `held`.
static void hold(const char *name, const char *path) {
    if (!applies(name, path)) return;
    int file = open_fault("held", O_WRONLY | O_CREAT | O_APPEND);
    dprintf(file, "%s\n", path);
    close(file);
    while (applies(name, path)) usleep(20000);
}

static void find_path(int descriptor, char path[text_size]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, text_size - 1);
    path[length > 0 ? length : 0] = 0;
}

/// Whether a call that touches this path fails. It may wait first.
static bool fails(const char *path) {
    if (applies("slow", path)) usleep(100000);
    hold("hang", path);
    if (!applies("fail", path)) return false;
    errno = EIO;
    return true;
}

static bool fails_to_sync(int descriptor) {
    char path[text_size];
    find_path(descriptor, path);
    hold("hang_sync", path);
    if (!applies("fail_sync", path)) return false;
    errno = EIO;
    return true;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    hold("hang_open", path);
    return fails(path) ? -1 : REAL(open)(path, flags, mode);
}

int statx(int folder, const char *name, int flags, unsigned mask, struct statx *status) {
    char start[text_size] = "", path[2 * text_size];
    if (folder != AT_FDCWD) find_path(folder, start);
    snprintf(path, sizeof path, "%s%s%s", start, folder == AT_FDCWD ? "" : "/", name);
    return fails(path) ? -1 : REAL(statx)(folder, name, flags, mask, status);
}

DIR *opendir(const char *path) { return fails(path) ? NULL : REAL(opendir)(path); }

int fsync(int descriptor) { return fails_to_sync(descriptor) ? -1 : REAL(fsync)(descriptor); }

int fdatasync(int descriptor) { return fails_to_sync(descriptor) ? -1 : REAL(fdatasync)(descriptor); }

int statfs(const char *path, struct statfs *status) {
    int result = REAL(statfs)(path, status);
    if (applies("nfs", path)) status->f_type = NFS_SUPER_MAGIC;
    return result;
}

int flock(int descriptor, int operation) {
    char path[text_size];
    find_path(descriptor, path);
    if (!applies("nfs", path)) return REAL(flock)(descriptor, operation);
    errno = ENOLCK;
    return -1;
}

time_t time(time_t *result) {
    char value[text_size];
    time_t now = read_fault("clock", value) ? atol(value) : REAL(time)(NULL);
    if (result) *result = now;
    return now;
}
