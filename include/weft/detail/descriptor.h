/* What the kernel macros tell the library and weftcc about a kernel. */
#ifndef WEFT_DETAIL_DESCRIPTOR_H
#define WEFT_DETAIL_DESCRIPTOR_H

#include <weft/policy.h>
#include <weft/range.h>

/* Raised by any change after which old objects or images cannot mix with new ones. */
enum { WEFT_ABI = 3 };

enum { WEFT_MAX_ARGUMENTS = 32 };

typedef enum {
    WEFT_PATTERN_FOR,
    WEFT_PATTERN_REDUCE,
    WEFT_PATTERN_SCAN,
    WEFT_PATTERN_SELECT,
    WEFT_PATTERN_SCATTER
} weft_pattern;

/* A scatter's first argument. */
typedef struct {
    void *array;
    int64_t length;
    const struct weft_scatter_threads *threads; /* of the CPU */
} weft_scatter_plan;

/* A selection's first argument. Its result is the number of items that pass. */
typedef struct {
    void *to;
    int64_t capacity;
    const void *from;
    const int64_t *passing; /* that number, if the others are to follow them; or NULL */
} weft_selection;

/* What a selection's body gets in place of a partial result. */
typedef struct {
    const void *address;
    bool passes;
} weft_pick;

/*
 * A kernel's code and types, as constants. Every loop on the CPU and the GPU is a function of one
 * of these, and inlining specialises it. Each member is one word, which is how weftcc reads them.
 */
typedef struct {
    int64_t pattern, rank;
    int64_t is_team;
    int64_t lanes,
        partial_lanes; /* of a SIMD kernel's vectors, and of its partial result if that is one */
    size_t item_size, item_align; /* of a selection */
    size_t arguments_size, arguments_align;
    size_t value_size, value_align;
    size_t head_size;          /* the used bytes of the value's first word, or 0 for all */
    int64_t exact, has_intake; /* see weft_exact */
    void (*call)(const void *arguments, const int64_t *index, void *partial, bool final);
    void (*identity)(void *value);
    void (*join)(void *left, const void *right);
    void (*refuse_bin)(int64_t index, int64_t length); /* of a scatter */
} weft_body;

typedef enum { WEFT_ISA_PLAIN, WEFT_ISA_VECTOR, WEFT_ISA_AVX512 } weft_isa;

/* One call's share of a CPU launch. */
typedef struct {
    const weft_interval *dim;
    int64_t first, count; /* positions in the box, in row-major order */
    int64_t block;        /* items per partial result */
    void *values;         /* the partial results, which a scan's final pass reads as prefixes */
    int64_t ahead;        /* see weft_scan_overlapped; or 0 */
    bool final;
    weft_isa isa;
    const struct weft_member *member; /* the thread of a team that runs it */
} weft_cpu_task;

typedef struct {
    const char *name;
    uint32_t offset;
    bool is_pointer;
} weft_argument;

/*
 * Ties a kernel's host half to its GPU code. weftcc reads these from the linked program, so they
 * hold no pointers: the kernel's name follows in place.
 */
typedef struct {
    uint64_t unit;   /* names the object file, and is never 0 */
    uint64_t layout; /* a digest of sizes and offsets, on which both compilers must agree */
} weft_signature;

/* What the library learns about a kernel. It is only a cache, so any thread may overwrite it. */
typedef struct {
    float ticks_per_item;   /* on a CPU; 0 until measured */
    uint32_t launches;      /* on threads, since the last one that tried without */
    uint32_t wary_launches; /* to run on threads, however cheap they look */
    uint32_t image_slot;    /* 1 + its place in the image's table; 0 until looked up */
} weft_kernel_state;

typedef struct {
    const char *name, *file;
    int line;
    bool host_only;
    const weft_signature *signature; /* NULL if no GPU code was compiled */
    const struct weft_image *image;  /* NULL if none was linked */
    weft_pattern pattern;
    int rank;
    bool is_team; /* then a launch's `dim` begins a weft_league */
    size_t value_size, item_size;
    bool exact, has_intake;
    const weft_argument *arguments; /* ends with a null name */
    void (*run)(const weft_cpu_task *task, const void *arguments);
    void (*fold)(void *total, const void *start, void *values, int64_t count);
    weft_kernel_state *state;
} weft_kernel;

/* A kernel as the device pass sees it. */
typedef struct {
    uint64_t layout;
    const weft_body *body;
} weft_device_kernel;

/* Tells weftcc of a variable, and makes the host compiler keep it whole and up to date in memory.
 */
typedef struct {
    const volatile void *variable;
    size_t bytes;
} weft_capture;

typedef struct {
    weft_policy policy;
    const weft_kernel *kernel;
    const weft_interval *dim;
    const void *arguments;
    const void *start;
    void *result;
} weft_launch;

/* The one path that every launch takes, but for weft_hot. */
WEFT_API weft_status weft_dispatch(const weft_launch *launch);

/* The GPU code of this executable or shared library, which weftcc adds when it links. */
extern const struct weft_image weft_linked_image __attribute__((weak, visibility("hidden")));

#endif
