/* Ranges: the indices that a kernel runs over. The rank, 1 to 6, is part of the type. */
#ifndef WEFT_RANGE_H
#define WEFT_RANGE_H

#include <weft/detail/compiler.h>
#include <weft/detail/preprocessor.h>

enum { WEFT_MAX_RANK = 6 };

/** From `begin` up to but not including `end`. Empty if `end <= begin`. */
typedef struct {
    int64_t begin, end;
} weft_interval;

// clang-format off
typedef struct { weft_interval dim[1]; } weft_range1;
typedef struct { weft_interval dim[2]; } weft_range2;
typedef struct { weft_interval dim[3]; } weft_range3;
typedef struct { weft_interval dim[4]; } weft_range4;
typedef struct { weft_interval dim[5]; } weft_range5;
typedef struct { weft_interval dim[6]; } weft_range6;
// clang-format on

/** weft_range(n0, n1, ...): every index from 0. The last varies fastest. */
#define weft_range(...)                               \
    ((WEFT_CAT(weft_range, WEFT_COUNT(__VA_ARGS__))){ \
        {WEFT_EACH(WEFT_FROM_ZERO, ~, ~, __VA_ARGS__)}})

/** weft_box({begin0, end0}, {begin1, end1}, ...) */
#define weft_box(...) ((WEFT_CAT(WEFT_BOX_OF_, WEFT_COUNT(__VA_ARGS__))){{__VA_ARGS__}})

/* The product keeps the cast from accepting a pointer. */
#define WEFT_FROM_ZERO(unused, extent) {0, (int64_t)(1 * (extent))},

/* The preprocessor splits at commas inside braces, so it counts two arguments a dimension. */
#define WEFT_BOX_OF_2 weft_range1
#define WEFT_BOX_OF_4 weft_range2
#define WEFT_BOX_OF_6 weft_range3
#define WEFT_BOX_OF_8 weft_range4
#define WEFT_BOX_OF_10 weft_range5
#define WEFT_BOX_OF_12 weft_range6

#endif
