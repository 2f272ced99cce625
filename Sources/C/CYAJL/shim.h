#pragma once
#include <yajl/yajl_gen.h>
