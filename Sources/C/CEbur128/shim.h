#pragma once
// Nothing here is linked, since few servers measure loudness.
#include <dlfcn.h>
#include <ebur128.h>

#define EBUR128_FUNCTIONS(X) \
    X(ebur128_add_frames_double) \
    X(ebur128_change_parameters) \
    X(ebur128_destroy) \
    X(ebur128_init) \
    X(ebur128_loudness_global_multiple) \
    X(ebur128_sample_peak) \
    X(ebur128_set_channel)

#define EBUR128_MEMBER(name) __typeof__(name) *name;
#define EBUR128_LOOKUP(name) \
    if (!(table->name = (__typeof__(name) *)dlsym(library, #name))) return dlerror();

typedef struct {
    EBUR128_FUNCTIONS(EBUR128_MEMBER)
} Ebur128Functions;

// Fills the table and returns what is missing, or NULL.
static inline const char *ebur128_load(Ebur128Functions *table) {
    void *library = dlopen("libebur128.so.1", RTLD_LAZY);
    if (!library) return dlerror();
    EBUR128_FUNCTIONS(EBUR128_LOOKUP)
    return NULL;
}
