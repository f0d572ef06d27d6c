#ifndef WEFT_CORE_LAUNCH_H
#define WEFT_CORE_LAUNCH_H

#include <weft/error.h>
#include <weft/range.h>

weft_status weft_count_indices(const weft_interval *dims, int rank, int64_t *count);

#endif
