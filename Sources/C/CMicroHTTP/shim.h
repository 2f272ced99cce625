#pragma once
#include <microhttpd.h>

// Swift can call no variadic function. The daemon has one thread, and no socket but those that it is handed.
static inline struct MHD_Daemon *http_start(MHD_AccessHandlerCallback handle, MHD_RequestCompletedCallback finish,
                                            void *context, unsigned connection_limit, unsigned timeout_seconds) {
    unsigned flags = MHD_USE_EPOLL_INTERNAL_THREAD | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME;
    return MHD_start_daemon(flags, 0, NULL, NULL, handle, context, MHD_OPTION_NOTIFY_COMPLETED, finish, NULL,
                            MHD_OPTION_CONNECTION_LIMIT, connection_limit, MHD_OPTION_CONNECTION_TIMEOUT,
                            timeout_seconds, MHD_OPTION_END);
}

// The daemon closes the socket, also if it refuses it.
static inline void http_adopt(struct MHD_Daemon *daemon, int socket) {
    struct sockaddr_storage peer = {0};
    socklen_t size = sizeof peer;
    getpeername(socket, (struct sockaddr *)&peer, &size);
    MHD_add_connection(daemon, socket, (struct sockaddr *)&peer, size);
}

static inline const void *http_peer(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

static inline int http_socket(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

// Macros that Swift cannot import.
static const uint64_t HTTP_UNKNOWN_SIZE = MHD_SIZE_UNKNOWN;
static const ssize_t HTTP_END_OF_STREAM = MHD_CONTENT_READER_END_OF_STREAM;

// Swift's names for these depend on attributes that differ between the library's versions.
static const enum MHD_Result HTTP_YES = MHD_YES, HTTP_NO = MHD_NO;
static const enum MHD_ValueKind HTTP_HEADERS = MHD_HEADER_KIND, HTTP_ARGUMENTS = MHD_GET_ARGUMENT_KIND,
                                HTTP_COOKIES = MHD_COOKIE_KIND;
static const enum MHD_ResponseMemoryMode HTTP_COPY = MHD_RESPMEM_MUST_COPY;
