#pragma once
#include <alsa/asoundlib.h>
#include <sys/eventfd.h>

static inline void alsa_ignore(const char *file, int line, const char *function, int error, const char *format, ...) {}

// libasound prints to stderr through a variadic handler, which Swift cannot write. Its error codes say enough.
static inline void alsa_silence(void) { snd_lib_error_set_handler(alsa_ignore); }
