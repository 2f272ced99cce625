#pragma once
#include <FLAC/stream_decoder.h>
#include <vorbis/vorbisfile.h>
#include <opusfile.h>
