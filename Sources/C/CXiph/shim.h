#pragma once
#include <FLAC/stream_decoder.h>
#include <FLAC/stream_encoder.h>
#include <vorbis/vorbisfile.h>
#include <opusfile.h>
