/* A C file's second compilation, to the bitcode that its object carries. */
#ifndef WEFT_CMD_DEVICE_PASS_H
#define WEFT_CMD_DEVICE_PASS_H

#include "weftcc/build.h"

#include <stdint.h>

typedef struct {
    uint64_t id;
    bytes record; /* as common/unit.h describes it */
} unit;

/* A file that cannot be compiled gets a record of why. `text` is a file with the source's text. */
unit run_device_pass(const build *b, const input *file, const char *text);

#endif
