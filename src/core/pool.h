/* Blocks of memory in any space. Freed blocks are kept for reuse, which saves the system's time. */
#ifndef WEFT_CORE_POOL_H
#define WEFT_CORE_POOL_H

#include "base/registry.h"

/* Sets `base` and `capacity`, given the rest. */
weft_status weft_pool_take(weft_allocation *block);

/* Takes back a block that queued kernels may still use. */
weft_status weft_pool_give(const weft_allocation *block);

/* Waits for all work, and releases every unused block. */
weft_status weft_pool_trim(void);

#endif
