#pragma once
// Nothing here is linked: FFmpeg brings 130 libraries and 23 MiB, so it is loaded on first need.
#include <chromaprint.h>
#include <dlfcn.h>
#include <errno.h>
#include <libavcodec/avcodec.h>
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavformat/avformat.h>
#include <libavutil/opt.h>
#include <libswscale/swscale.h>

// To call another function of libavformat or of a library that it needs, add its name.
#define FFMPEG_FUNCTIONS(X) \
    X(av_dict_free) \
    X(av_dict_get) \
    X(av_dict_set) \
    X(av_find_best_stream) \
    X(av_find_input_format) \
    X(av_find_program_from_stream) \
    X(av_frame_alloc) \
    X(av_frame_free) \
    X(av_free) \
    X(av_get_packed_sample_fmt) \
    X(av_log_set_level) \
    X(av_malloc) \
    X(av_new_packet) \
    X(av_opt_get) \
    X(av_packet_alloc) \
    X(av_packet_free) \
    X(av_packet_unref) \
    X(av_read_frame) \
    X(av_seek_frame) \
    X(av_strerror) \
    X(avcodec_alloc_context3) \
    X(avcodec_descriptor_get) \
    X(avcodec_find_decoder) \
    X(avcodec_flush_buffers) \
    X(avcodec_free_context) \
    X(avcodec_open2) \
    X(avcodec_parameters_to_context) \
    X(avcodec_receive_frame) \
    X(avcodec_send_packet) \
    X(avformat_alloc_context) \
    X(avformat_close_input) \
    X(avformat_find_stream_info) \
    X(avformat_network_init) \
    X(avformat_open_input) \
    X(avio_alloc_context) \
    X(avio_closep) \
    X(avio_context_free) \
    X(avio_open2) \
    X(avio_read) \
    X(avio_read_partial) \
    X(avio_seek) \
    X(avio_size) \
    FFMPEG_ENCODING_FUNCTIONS(X)

#define FFMPEG_ENCODING_FUNCTIONS(X) \
    X(av_channel_layout_default) \
    X(av_frame_get_buffer) \
    X(av_packet_rescale_ts) \
    X(av_write_frame) \
    X(av_write_trailer) \
    X(avcodec_find_encoder_by_name) \
    X(avcodec_parameters_from_context) \
    X(avcodec_receive_packet) \
    X(avcodec_send_frame) \
    X(avformat_alloc_output_context2) \
    X(avformat_free_context) \
    X(avformat_new_stream) \
    X(avformat_write_header) \
    X(avio_close_dyn_buf) \
    X(avio_open_dyn_buf)

#define AVFILTER_FUNCTIONS(X) \
    X(av_buffersink_get_ch_layout) \
    X(av_buffersink_get_frame) \
    X(av_buffersink_get_sample_rate) \
    X(av_buffersrc_add_frame) \
    X(av_channel_layout_from_string) \
    X(av_channel_layout_uninit) \
    X(av_frame_unref) \
    X(avfilter_get_by_name) \
    X(avfilter_graph_alloc) \
    X(avfilter_graph_config) \
    X(avfilter_graph_create_filter) \
    X(avfilter_graph_free) \
    X(avfilter_graph_parse2) \
    X(avfilter_inout_free) \
    X(avfilter_link)

#define CHROMAPRINT_FUNCTIONS(X) \
    X(chromaprint_dealloc) \
    X(chromaprint_feed) \
    X(chromaprint_finish) \
    X(chromaprint_free) \
    X(chromaprint_get_fingerprint) \
    X(chromaprint_new) \
    X(chromaprint_start)

#define SWSCALE_FUNCTIONS(X) \
    X(sws_freeContext) \
    X(sws_getContext) \
    X(sws_scale_frame)

// A table is a struct with a pointer to each function of a list.
#define TABLE_MEMBER(name) __typeof__(name) *name;
#define TABLE_LOOKUP(name) \
    if (!(table->name = (__typeof__(name) *)dlsym(library, #name))) return dlerror();

typedef struct {
    FFMPEG_FUNCTIONS(TABLE_MEMBER)
} FFmpegFunctions;

typedef struct {
    AVFILTER_FUNCTIONS(TABLE_MEMBER)
} AVFilterFunctions;

typedef struct {
    CHROMAPRINT_FUNCTIONS(TABLE_MEMBER)
} ChromaprintFunctions;

typedef struct {
    SWSCALE_FUNCTIONS(TABLE_MEMBER)
} SwscaleFunctions;

// Each loader fills a table and returns what is missing, or NULL. It asks for the major version of the headers, since
// other versions lay out their structs differently.
static inline const char *ffmpeg_load(FFmpegFunctions *table) {
    void *library = dlopen("libavformat.so." AV_STRINGIFY(LIBAVFORMAT_VERSION_MAJOR), RTLD_LAZY);
    if (!library) return dlerror();
    FFMPEG_FUNCTIONS(TABLE_LOOKUP)
    return NULL;
}

static inline const char *avfilter_load(AVFilterFunctions *table) {
    void *library = dlopen("libavfilter.so." AV_STRINGIFY(LIBAVFILTER_VERSION_MAJOR), RTLD_LAZY);
    if (!library) return dlerror();
    AVFILTER_FUNCTIONS(TABLE_LOOKUP)
    return NULL;
}

static inline const char *chromaprint_load(ChromaprintFunctions *table) {
    void *library = dlopen("libchromaprint.so." AV_STRINGIFY(CHROMAPRINT_VERSION_MAJOR), RTLD_LAZY);
    if (!library) return dlerror();
    CHROMAPRINT_FUNCTIONS(TABLE_LOOKUP)
    return NULL;
}

static inline const char *swscale_load(SwscaleFunctions *table) {
    void *library = dlopen("libswscale.so." AV_STRINGIFY(LIBSWSCALE_VERSION_MAJOR), RTLD_LAZY);
    if (!library) return dlerror();
    SWSCALE_FUNCTIONS(TABLE_LOOKUP)
    return NULL;
}

// Macros that Swift cannot import.
static const int FFMPEG_END = AVERROR_EOF;
static const int FFMPEG_INTERRUPTED = AVERROR_EXIT;
static const int FFMPEG_INVALID = AVERROR_INVALIDDATA;
static const int64_t FFMPEG_NO_TIME = AV_NOPTS_VALUE;
static const int SWSCALE_SMOOTH = SWS_BICUBIC;
