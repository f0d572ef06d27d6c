/* What the host tells a GPU kernel, and the memory layouts on which both sides agree. */
#ifndef WEFT_DEVICE_LAUNCH_H
#define WEFT_DEVICE_LAUNCH_H

#include <weft/detail/descriptor.h>
#include <weft/detail/exact.h>
#include <weft/detail/team.h>
#include <weft/reducer.h>

enum {
    WEFT_GROUP_SIZE = 256,                  /* but see weft_group_size */
    WEFT_MOST_WAVES = WEFT_GROUP_SIZE / 32, /* no vendor's waves are narrower */
    WEFT_MOST_ITEMS = 16,                   /* that a thread of a loop or reduction runs at once */
    WEFT_CELL_WORDS = 1 << 18,
};

/* Division by multiplication, exact for every dividend below 2^63. */
typedef struct {
    uint64_t divisor, multiplier;
    uint32_t small_multiplier, shift;
} weft_divisor;

static inline weft_divisor weft_divisor_of(uint64_t divisor) {
    const uint32_t shift = divisor > 1 ? 64 - (uint32_t)__builtin_clzll(divisor - 1) : 0;
    const uint64_t multiplier =
        (uint64_t)((((__uint128_t)1 << (63 + shift)) + divisor - 1) / divisor);
    return (weft_divisor){divisor, multiplier, (uint32_t)(((multiplier - 1) >> 32) + 1), shift};
}

/* Returns the remainder and leaves the quotient in *n. `small` says that both are below 2^31. */
static inline uint64_t weft_split(uint64_t *n, const weft_divisor *by, bool small) {
    const uint64_t whole = *n;
    if (small) {
        const uint32_t low = (uint32_t)whole;
        const uint32_t quotient =
            (uint32_t)((uint64_t)(2 * low) * by->small_multiplier >> 32) >> by->shift;
        *n = quotient;
        return low - quotient * (uint32_t)by->divisor;
    }
    *n = (uint64_t)((__uint128_t)(2 * whole) * by->multiplier >> 64) >> by->shift;
    return whole - *n * by->divisor;
}

/*
 * A tile is one group's work. Its threads form `height` rows of `width` along the last dimension,
 * and rows count through all the others. Each thread takes several items along one dimension: next
 * to each other along the first, or else spread over the whole of any.
 */
typedef struct {
    uint32_t width, height;
    uint32_t width_reciprocal; /* 2^16 / width, rounded up */
    uint32_t skew;             /* idle columns before the first, so that rows start aligned */
    uint32_t pitch;            /* from one thread to the next in the first dimension */
    bool is_adjacent;
    bool is_small;  /* whether all of the decoding fits in 31 bits */
    int64_t stride; /* from one item to the next */
    weft_divisor tiles_per_row;
} weft_tiling;

/* Device memory that a queue's kernels share. See cells.h. */
typedef struct {
    _Alignas(128) uint64_t tickets;
    _Alignas(128) unsigned char carry[WEFT_MAX_VALUE_BYTES]; /* between the parts of a long scan */
    _Alignas(128) int64_t exact_words[WEFT_EXACT_WORDS];     /* zero between launches */
    _Alignas(128) uint64_t cells[WEFT_CELL_WORDS];
} weft_scratch;

typedef enum { WEFT_START_IDENTITY, WEFT_START_IN_PARAMETER, WEFT_START_IN_MEMORY } weft_start_kind;

typedef struct {
    int64_t begin;
    int64_t step; /* the stride, in the dimension that threads walk; 0 in the others */
    weft_divisor threads;
} weft_axis;

typedef struct {
    weft_team_shape shape;
    char *large_scratch; /* for each group in turn */
    bool has_scratch;
} weft_gpu_teams;

/* A kernel takes only as much of this as its rank needs, since each line of it is a cache miss. */
typedef struct {
    uint64_t *started; /* pinned memory that gets `number`, to trace a fault by; or NULL */
    uint64_t number;
    weft_scratch *scratch;
    uint64_t first_tile, tiles;
    uint32_t items; /* per thread and tile */
    union {
        uint32_t start_kind;
        uint32_t copied_elements; /* of a scatter, by each group; or 0 */
    };
    const void *start;
    void *result;      /* in device memory, or NULL */
    uint64_t *mailbox; /* a cell in pinned memory for the result, or NULL */
    uint64_t extent;   /* of the dimension that threads walk */
    int64_t begin;     /* of a range of rank 1, for which the rest is left out */
    union {
        struct {
            weft_tiling tiling;
            weft_axis axis[WEFT_MAX_RANK];
        };
        weft_gpu_teams teams;
    };
} weft_gpu_launch;

static inline size_t weft_gpu_launch_bytes(size_t rank, bool is_team) {
    if (rank == 1) return offsetof(weft_gpu_launch, tiling) + is_team * sizeof(weft_gpu_teams);
    return offsetof(weft_gpu_launch, axis) + rank * sizeof(weft_axis);
}

/* The launch; the arguments, followed by the context that image.h describes; and a scan's start. */
enum { WEFT_MOST_PARAMETERS = 3, WEFT_MOST_PARAMETER_BYTES = 32764 };

enum { WEFT_MAILBOX_TAG = 1 };

/* A value travels between groups in pairs of 32-bit pieces. */
static inline size_t weft_piece_count(size_t value_size) { return (value_size + 7) / 8 * 2; }

typedef struct {
    uint64_t ticket;
    const void *context; /* these two are for calls.c */
    uint32_t stack_start;
} weft_shared_header;

/*
 * A group's shared memory holds its header and then values: a few for its waves, followed by a
 * scan's staged items; or, if they are large, weft_large_slots of them. A team's holds its header,
 * room for its waves to exchange values, and its scratch.
 */
enum {
    WEFT_SHARED_BYTES = 48 << 10, /* that any GPU gives a group */
    WEFT_SHARED_HEADER = WEFT_MAX_VALUE_ALIGN,
    WEFT_SHARED_SLOTS = 1 + 2 * WEFT_MOST_WAVES,
    WEFT_EXCHANGE_BYTES = WEFT_MAX_VALUE_BYTES,
    WEFT_TEAM_HEADER = WEFT_SHARED_HEADER + WEFT_EXCHANGE_BYTES,
};

static inline bool weft_value_is_large(size_t value_size) { return value_size > 128; }

/* Whole pairs of pieces, and an odd multiple of the alignment, to spread threads over the banks. */
static inline size_t weft_large_value_pitch(size_t value_size, size_t value_align) {
    const size_t unit = value_align < 4 ? 4 : value_align;
    return ((4 * weft_piece_count(value_size) + unit - 1) / unit | 1) * unit;
}

static inline size_t weft_large_slots(weft_pattern pattern, size_t threads) {
    return pattern == WEFT_PATTERN_SCAN ? 2 + 2 * threads : threads;
}

/* The most threads, as a power of two, whose slots fit at any pitch. */
static inline uint32_t weft_group_size(weft_pattern pattern, size_t value_size) {
    if (!weft_value_is_large(value_size)) return WEFT_GROUP_SIZE;
    const uint32_t slots =
        (uint32_t)((WEFT_SHARED_BYTES - WEFT_SHARED_HEADER) / (value_size + WEFT_MAX_VALUE_ALIGN));
    const uint32_t fit = pattern == WEFT_PATTERN_SCAN ? (slots - 2) / 2 : slots;
    return fit >= WEFT_GROUP_SIZE ? WEFT_GROUP_SIZE : 1U << (31 - __builtin_clz(fit));
}

static inline size_t weft_shared_bytes(weft_pattern pattern, size_t value_size, size_t value_align,
                                       size_t items) {
    if (pattern == WEFT_PATTERN_FOR) return 0;
    if (pattern == WEFT_PATTERN_SCATTER) return WEFT_SHARED_HEADER; /* and any copy */
    if (weft_value_is_large(value_size))
        return WEFT_SHARED_HEADER +
               weft_large_slots(pattern, weft_group_size(pattern, value_size)) *
                   weft_large_value_pitch(value_size, value_align);
    const size_t staged = pattern == WEFT_PATTERN_SCAN && items > 1 ? items * WEFT_GROUP_SIZE : 0;
    return WEFT_SHARED_HEADER + (WEFT_SHARED_SLOTS + staged) * value_size;
}

#endif
