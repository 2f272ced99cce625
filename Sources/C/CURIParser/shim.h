#pragma once
#include <uriparser/Uri.h>
