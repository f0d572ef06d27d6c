/* The options with which clang reads a file as the host compiler does. */
#ifndef WEFT_CMD_DEVICE_OPTIONS_H
#define WEFT_CMD_DEVICE_OPTIONS_H

#include "weftcc/build.h"

typedef struct {
    words options;
    const char *host_only; /* an option that clang cannot follow, or NULL */
} device_options;

device_options choose_device_options(const build *b);

#endif
