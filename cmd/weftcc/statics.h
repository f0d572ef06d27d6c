/* Gives an object's writable static variables the hidden names that common/unit.h describes. */
#ifndef WEFT_CMD_STATICS_H
#define WEFT_CMD_STATICS_H

#include "common/tool.h"

#include <stdint.h>

/* objcopy's options to add the names. It cannot make them hidden, so completing follows it. */
words alias_options(const char *object, uint64_t unit_id);
void complete_aliases(const char *object);

#endif
