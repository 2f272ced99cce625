// The parts of Linux that Swift's Glibc module leaves out.
#pragma once
#include <malloc.h>
#include <mntent.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>

/// Returns a word of the command line, of which the first is the program's name, or NULL just after the last.
const char *linux_argument(long index);
/// Accepts a client as a socket that does not block and is closed on exec. Returns -1 and sets errno on failure.
int linux_accept(int listener, struct sockaddr_storage *peer);
/// As fstatat, and also gives the file's time of creation in nanoseconds, or 0 if its file system keeps none.
int linux_examine(int folder, const char *name, int flags, struct stat *status, long *created);
/// Returns the name of the file system that holds the path if it is one on a network, or else NULL.
const char *linux_network_file_system(const char *path);
/// Returns whether the kernel takes the disk with this device number, or the one that it is a part of, for a spinning one.
/// Returns -1 if the number is that of no disk.
int linux_disk_spins(unsigned long device);
/// Makes a pipe that is closed on exec. The reading end comes first.
int linux_pipe(int ends[2]);
/// Returns where the needle first stands in the haystack, or NULL.
const void *linux_find_bytes(const void *haystack, size_t haystack_count, const void *needle, size_t needle_count);
/// Names the calling thread. A name of more than 15 bytes is ignored.
void linux_name_thread(const char *name);
/// Sets the niceness of the calling thread alone.
void linux_lower_thread_priority(int niceness);
/// Lets the calling thread alone have the processor and the disks only when nothing else wants them.
void linux_make_thread_idle(void);
/// Gives the calling thread alone, and none that it starts, a real-time priority. Returns -1 if that is not allowed.
int linux_make_thread_real_time(int priority);
/// As getrusage, for the calling thread alone.
void linux_thread_usage(struct rusage *usage);
/// Returns the width of a terminal, or 0 if it is unknown.
int linux_terminal_columns(int descriptor);
/// Raises the limit on open descriptors as far as is allowed, and returns the new limit.
long linux_raise_descriptor_limit(void);

/// Starts `sh -c command` in a process group of its own, reading `input`. Returns its pid or a negated errno.
int linux_spawn_shell(const char *command, int input);
