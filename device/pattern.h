/*
 * The GPU's loops. weftcc gives each kernel an entry point that calls one of these with constant
 * `body` and `items`, and inlines everything. Arrays sized by the body then become registers.
 */
#ifndef WEFT_DEVICE_PATTERN_H
#define WEFT_DEVICE_PATTERN_H

#include "launch.h"
#include "primitives.h"

typedef void weft_gpu_pattern(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                              const void *arguments, const void *start);

weft_gpu_pattern weft_gpu_for, weft_gpu_reduce, weft_gpu_scan, weft_gpu_scan_large,
    weft_gpu_team_for, weft_gpu_team_reduce, weft_gpu_exact_reduce, weft_gpu_select,
    weft_gpu_scatter;

/* Separates independent items, so that weftcc may overlap their accesses. It leaves no code. */
void weft_gpu_item_end(void);

/* For a loop over a value's pieces: a small one stays in registers, a large one moves in bursts. */
#define WEFT_IN_BURSTS WEFT_PRAGMA(clang loop unroll_count(16))

/* Declares room for one of the body's values. */
#define WEFT_VALUE(name) \
    _Alignas(WEFT_MAX_VALUE_ALIGN) weft_piece name[weft_piece_count(body->value_size)]

typedef uint32_t __attribute__((may_alias)) weft_piece;

#endif
