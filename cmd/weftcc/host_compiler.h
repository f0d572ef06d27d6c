/* What the host compiler adds to a command line by itself, or through a wrapper such as mpicc. */
#ifndef WEFT_CMD_HOST_COMPILER_H
#define WEFT_CMD_HOST_COMPILER_H

#include "weftcc/build.h"

/* Options that go around the user's. Most concern the host alone. */
typedef struct {
    words before, after;
} implied_options;

/* Both lists are empty if `compiler` is not one that answers to -###. */
implied_options ask_host_compiler(const build *b, words compiler);

#endif
