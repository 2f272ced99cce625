#pragma once
#include <microhttpd.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <sys/stat.h>

// Leaves a path or a query as it came. The library gives a path without its length, so decoding would cut it at a %00,
// and make it another than the one that a proxy has let through.
static inline size_t http_keep_escapes(void *context, struct MHD_Connection *connection, char *text) {
    return strlen(text);
}

// Starts a daemon with a thread for each connection, and no socket but those that it is handed.
// With a certificate and its key, both as PEM, it speaks only TLS.
// Swift can call no variadic function.
static inline struct MHD_Daemon *http_start(MHD_AccessHandlerCallback handle, MHD_RequestCompletedCallback finish,
                                            void *context, unsigned connection_limit, unsigned timeout_seconds,
                                            size_t connection_memory, size_t stack_size, const char *certificate,
                                            const char *key) {
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET;
    if (certificate) flags |= MHD_USE_TLS;
    struct MHD_OptionItem tls[] = {
        {certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, (void *)certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    return MHD_start_daemon(flags, 0, NULL, NULL, handle, context, MHD_OPTION_NOTIFY_COMPLETED, finish, context,
                            MHD_OPTION_CONNECTION_LIMIT, connection_limit, MHD_OPTION_CONNECTION_TIMEOUT,
                            timeout_seconds, MHD_OPTION_CONNECTION_MEMORY_LIMIT, connection_memory,
                            MHD_OPTION_THREAD_STACK_SIZE, stack_size, MHD_OPTION_UNESCAPE_CALLBACK, http_keep_escapes,
                            NULL, MHD_OPTION_ARRAY, tls, MHD_OPTION_END);
}

// Sets how long a connection may be idle, and returns the limit that it had. After zero, the time starts afresh.
static inline unsigned http_swap_timeout(struct MHD_Connection *connection, unsigned seconds) {
    unsigned former = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_TIMEOUT)->connection_timeout;
    MHD_set_connection_option(connection, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
    return former;
}

// Keeps the kernel from taking megabytes for a client that does not read.
static inline void http_limit_unsent(int socket, int bytes) {
    setsockopt(socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
}

// Hands a connected socket to the daemon, which closes it, also if it refuses it.
static inline void http_adopt(struct MHD_Daemon *daemon, int socket) {
    struct sockaddr_storage peer = {0};
    socklen_t size = sizeof peer;
    getpeername(socket, (struct sockaddr *)&peer, &size);
    MHD_add_connection(daemon, socket, (struct sockaddr *)&peer, size);
}

// The client's `struct sockaddr`.
static inline const void *http_peer(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

// The daemon's descriptor for a connection.
static inline int http_socket(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

// A socket's inode number, which is the same for every copy of its descriptor.
static inline uint64_t http_socket_inode(int socket) {
    struct stat status = {0};
    fstat(socket, &status);
    return status.st_ino;
}

// Has a response sent without chunks, and the connection closed after it.
static inline void http_close_after(struct MHD_Response *response) {
    MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
}

// Macros that Swift cannot import.
static const uint64_t HTTP_UNKNOWN_SIZE = MHD_SIZE_UNKNOWN;
static const ssize_t HTTP_END_OF_STREAM = MHD_CONTENT_READER_END_OF_STREAM;
static const ssize_t HTTP_END_WITH_ERROR = MHD_CONTENT_READER_END_WITH_ERROR;

// Swift's names for these depend on attributes that differ between the library's versions.
static const enum MHD_Result HTTP_YES = MHD_YES;
static const enum MHD_Result HTTP_NO = MHD_NO;
static const enum MHD_ValueKind HTTP_HEADERS = MHD_HEADER_KIND;
static const enum MHD_ValueKind HTTP_ARGUMENTS = MHD_GET_ARGUMENT_KIND;
static const enum MHD_ValueKind HTTP_COOKIES = MHD_COOKIE_KIND;
static const enum MHD_ResponseMemoryMode HTTP_COPY = MHD_RESPMEM_MUST_COPY;
