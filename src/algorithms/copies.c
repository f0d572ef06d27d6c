#include "algorithms/copies.h"
#include "base/arithmetic.h"

#include <string.h>
#include <weft/memory.h>

enum { CACHE_LINE = 64, JOINED_BYTES = 16 << 10 };

weft_copies weft_copies_of(void *array, int64_t length, size_t size, weft_row_joiner *join_rows) {
    const int64_t lines = weft_ceil_div(length * (int64_t)size, CACHE_LINE);
    return (weft_copies){.array = array,
                         .length = length,
                         .pitch = weft_max(1, lines) * CACHE_LINE,
                         .size = size,
                         .join_rows = join_rows};
}

weft_status weft_copies_allocate(weft_policy policy, weft_copies *copies) {
    copies->rows = weft_alloc_uninitialized(policy, WEFT_DEVICE, "private copies of an array",
                                            (size_t)(copies->count * copies->pitch));
    return copies->rows ? WEFT_OK : WEFT_OUT_OF_MEMORY;
}

WEFT_HOST_FOR(join_copies, (piece), (const weft_copies *, c), (int64_t, width)) {
    const int64_t length = weft_min(width, c->length - piece * width),
                  start = piece * width * (int64_t)c->size;
    for (int64_t copy = 0; copy < c->count; copy++) {
        const char *row = c->rows + copy * c->pitch + start;
        if (!c->is_used && copy == 0) memcpy(c->array + start, row, (size_t)length * c->size);
        else if (!c->is_used || c->is_used[copy]) c->join_rows(c->array + start, row, length);
    }
}

weft_status weft_copies_join(weft_policy policy, const weft_copies *copies) {
    const int64_t width = JOINED_BYTES / (int64_t)copies->size;
    return weft_for(policy, weft_range(weft_ceil_div(copies->length, width)), join_copies, copies,
                    width);
}
