/* A copy between two strided arrays, in its simplest form: as few axes, of as wide a unit, as will
 * do. */
#ifndef WEFT_VIEW_PLAN_H
#define WEFT_VIEW_PLAN_H

#include <weft/detail/any_view.h>

/* An element of several units adds an axis. */
enum { WEFT_MOST_AXES = WEFT_MAX_VIEW_RANK + 1, WEFT_WIDEST_UNIT = 16 };

typedef enum { WEFT_TO, WEFT_FROM, WEFT_SIDES } weft_side;

typedef struct {
    int64_t extent;
    int64_t stride[WEFT_SIDES]; /* in bytes */
} weft_copy_axis;

typedef struct {
    char *data[WEFT_SIDES];
    int64_t unit; /* the bytes that move as one: a power of two */
    int rank;
    weft_copy_axis axis[WEFT_MOST_AXES]; /* by the destination's strides, which are positive */
} weft_copy_plan;

/* For views of equal extents, none of them 0. */
weft_copy_plan weft_plan_copy(const weft_any_view *to, const weft_any_view *from);
/* After a change of its data, extents or strides. */
void weft_plan_simplify(weft_copy_plan *plan);

int64_t weft_plan_bytes(const weft_copy_plan *plan);
bool weft_plan_is_contiguous(const weft_copy_plan *plan);

/* Lists the axes from a side's smallest stride to its largest. */
void weft_plan_order(const weft_copy_plan *plan, weft_side side, int *order);

/* The lowest address of a side, and the bytes from there to its end. */
char *weft_plan_span(const weft_copy_plan *plan, weft_side side, int64_t *bytes);

/* overlap.c: whether the sides share a byte. It says yes where finding out would take long. */
bool weft_plan_overlaps(const weft_copy_plan *plan);

/* tiles.c: the extents of a block of at most `most_units`, with long runs of memory on both sides.
 */
void weft_plan_tile(const weft_copy_plan *plan, int64_t most_units, int64_t *tile);

/* These run a plan whose memory the policy's kernels reach. */
weft_status weft_copy_on_cpu(weft_policy policy, const weft_copy_plan *plan);
weft_status weft_copy_on_gpu(weft_policy policy, int processors, const weft_copy_plan *plan);

#endif
