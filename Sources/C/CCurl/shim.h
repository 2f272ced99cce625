#pragma once
// Nothing here is linked: libcurl brings 30 libraries that only the scrobbler needs, so it is loaded on first need.
#include <curl/curl.h>
#include <dlfcn.h>

#define CURL_FUNCTIONS(X) \
    X(curl_easy_cleanup) \
    X(curl_easy_header) \
    X(curl_easy_init) \
    X(curl_easy_perform) \
    X(curl_easy_strerror) \
    X(curl_global_init) \
    X(curl_slist_append) \
    X(curl_slist_free_all)

#define CURL_MEMBER(name) __typeof__(name) *name;
#define CURL_LOOKUP(member, name) \
    if (!(table->member = (__typeof__(table->member))dlsym(library, #name))) return dlerror();
#define CURL_LOOKUP_SAME(name) CURL_LOOKUP(name, name)

typedef struct {
    CURL_FUNCTIONS(CURL_MEMBER)
    CURLcode (*set)(CURL *, CURLoption, ...);
    CURLcode (*get)(CURL *, CURLINFO, ...);
} CurlFunctions;

// Fills the table and returns what is missing, or NULL. Debian names the library after its TLS.
static inline const char *curl_load(CurlFunctions *table) {
    void *library = dlopen("libcurl-gnutls.so.4", RTLD_LAZY);
    if (!library) library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (!library) return dlerror();
    CURL_FUNCTIONS(CURL_LOOKUP_SAME)
    CURL_LOOKUP(set, curl_easy_setopt)
    CURL_LOOKUP(get, curl_easy_getinfo)
    return table->curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK ? NULL : "it cannot be initialised";
}

// Swift cannot make calls with a variable list of arguments.
static inline void curl_set_number(CurlFunctions table, CURL *handle, CURLoption option, long number) {
    table.set(handle, option, number);
}

static inline void curl_set_pointer(CurlFunctions table, CURL *handle, CURLoption option, const void *pointer) {
    table.set(handle, option, pointer);
}

static inline void curl_set_receiver(CurlFunctions table, CURL *handle, curl_write_callback receive, void *context) {
    table.set(handle, CURLOPT_WRITEFUNCTION, receive);
    table.set(handle, CURLOPT_WRITEDATA, context);
}

static inline long curl_status(CurlFunctions table, CURL *handle) {
    long status = 0;
    table.get(handle, CURLINFO_RESPONSE_CODE, &status);
    return status;
}

static const unsigned CURL_PLAIN_HEADER = CURLH_HEADER;
