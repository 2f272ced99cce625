// The parts of Linux that Swift's Glibc module leaves out.
#pragma once
#include <malloc.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/statvfs.h>

int linux_accept(int listener, struct sockaddr_storage *peer);
int linux_pipe(int ends[2]);
const void *linux_find_bytes(const void *haystack, size_t haystack_count, const void *needle, size_t needle_count);
void linux_name_thread(const char *name);
void linux_lower_thread_priority(int niceness);
int linux_terminal_columns(int descriptor);
long linux_raise_descriptor_limit(void);

/// Starts `sh -c command` in a process group of its own, reading `input`. Returns its pid or a negated errno.
int linux_spawn_shell(const char *command, int input);
