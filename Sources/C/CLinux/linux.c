#define _GNU_SOURCE
#include "CLinux.h"

#include <fcntl.h>
#include <linux/ioprio.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

/// The limit on open descriptors that Linux gives a process by default.
enum { usual_descriptor_limit = 1024 };

static char **program_arguments;

/// glibc calls this before `main`, with the same arguments.
__attribute__((constructor)) static void keep_arguments(int count, char **values) { program_arguments = values; }

const char *linux_argument(long index) { return program_arguments[index]; }

int linux_accept(int listener, struct sockaddr_storage *peer) {
    socklen_t size = sizeof *peer;
    return accept4(listener, (struct sockaddr *)peer, &size, SOCK_NONBLOCK | SOCK_CLOEXEC);
}

int linux_examine(int folder, const char *name, int flags, struct stat *status, long *created) {
    struct statx found;
    if (statx(folder, name, flags | AT_NO_AUTOMOUNT, STATX_BASIC_STATS | STATX_BTIME, &found) != 0) return -1;
    *status = (struct stat){
        .st_dev = makedev(found.stx_dev_major, found.stx_dev_minor),
        .st_ino = found.stx_ino,
        .st_mode = found.stx_mode,
        .st_size = (off_t)found.stx_size,
        .st_ctim = {found.stx_ctime.tv_sec, found.stx_ctime.tv_nsec},
        .st_mtim = {found.stx_mtime.tv_sec, found.stx_mtime.tv_nsec},
    };
    unsigned long nanoseconds = (unsigned long)found.stx_btime.tv_sec * 1000000000 + found.stx_btime.tv_nsec;
    *created = found.stx_mask & STATX_BTIME ? (long)nanoseconds : 0;
    return 0;
}

int linux_disk_spins(unsigned long device) {
    const char *places[] = {"queue", "../queue"};
    for (int index = 0; index < 2; index++) {
        char path[80];
        snprintf(path, sizeof path, "/sys/dev/block/%u:%u/%s/rotational", major(device), minor(device), places[index]);
        FILE *file = fopen(path, "re");
        if (!file) continue;
        int spins = fgetc(file) == '1';
        fclose(file);
        return spins;
    }
    return -1;
}

const char *linux_network_file_system(const char *path) {
    struct statfs status;
    if (statfs(path, &status) != 0) return NULL;
    switch ((unsigned)status.f_type) {
    case NFS_SUPER_MAGIC: return "NFS";
    case CIFS_SUPER_MAGIC:
    case SMB2_SUPER_MAGIC: return "SMB";
    case CEPH_SUPER_MAGIC: return "Ceph";
    case AFS_FS_MAGIC: return "AFS";
    case V9FS_MAGIC: return "9P";
    default: return NULL;
    }
}

int linux_pipe(int ends[2]) { return pipe2(ends, O_CLOEXEC); }

const void *linux_find_bytes(const void *haystack, size_t haystack_count, const void *needle, size_t needle_count) {
    return memmem(haystack, haystack_count, needle, needle_count);
}

void linux_name_thread(const char *name) { pthread_setname_np(pthread_self(), name); }

void linux_lower_thread_priority(int niceness) { setpriority(PRIO_PROCESS, (id_t)gettid(), niceness); }

void linux_make_thread_idle(void) {
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
    syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, 0, IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
}

int linux_make_thread_real_time(int priority) {
    return sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){.sched_priority = priority});
}

int linux_terminal_columns(int descriptor) {
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

long linux_raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return usual_descriptor_limit;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    getrlimit(RLIMIT_NOFILE, &limit);
    return (long)limit.rlim_cur;
}

int linux_spawn_shell(const char *command, int input) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);

    // The server blocks or ignores signals that the command expects to get.
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

    pid_t child;
    // Only the server itself may report to systemd.
    char *arguments[] = {"env", "-u", "NOTIFY_SOCKET", "/bin/sh", "-c", (char *)command, NULL};
    int error = posix_spawn(&child, "/usr/bin/env", &actions, &attributes, arguments, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error == 0 ? child : -error;
}

void linux_thread_usage(struct rusage *usage) { getrusage(RUSAGE_THREAD, usage); }
