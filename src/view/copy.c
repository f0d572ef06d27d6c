/*
 * Copies and fills of views: who does the work, and what passes through a buffer. The functions
 * that this calls report their own errors, so the helpers here pass on a status that has been
 * reported.
 */
#include "base/arithmetic.h"
#include "base/error.h"
#include "core/transfer.h"
#include "view/plan.h"

#include <inttypes.h>
#include <string.h>

enum { PIECE_BYTES = 16 << 20 };

static const char buffer_label[] = "a view copy's buffer";

/* Where one side's memory is, and a policy whose kernels reach it. */
typedef struct {
    weft_policy policy;
    weft_site site;
} worker;

static weft_status run(worker w, const weft_copy_plan *plan) {
    if (weft_plan_is_contiguous(plan))
        return weft_copy(w.policy, plan->data[WEFT_TO], plan->data[WEFT_FROM],
                         (size_t)weft_plan_bytes(plan));
    if (!w.site.queue) return weft_copy_on_cpu(w.policy, plan);
    return weft_copy_on_gpu(w.policy,
                            weft_gpu_facts_of(weft_gpu_device_of(w.site.queue))->processors, plan);
}

/* The plan with one side replaced by a buffer that holds the axes densely, in this order. */
static weft_copy_plan with_buffer(weft_copy_plan plan, weft_side side, char *buffer,
                                  const int *order) {
    int64_t stride = plan.unit;
    plan.data[side] = buffer;
    for (int k = 0; k < plan.rank; k++) {
        plan.axis[order[k]].stride[side] = stride;
        stride *= plan.axis[order[k]].extent;
    }
    weft_plan_simplify(&plan);
    return plan;
}

static weft_status copy_overlapping(worker w, const weft_copy_plan *plan) {
    char *buffer = weft_alloc_uninitialized(w.policy, WEFT_DEVICE, buffer_label,
                                            (size_t)weft_plan_bytes(plan));
    if (!buffer) return WEFT_OUT_OF_MEMORY;
    int order[WEFT_MOST_AXES];
    weft_plan_order(plan, WEFT_TO, order);
    const weft_copy_plan in = with_buffer(*plan, WEFT_TO, buffer, order),
                         out = with_buffer(*plan, WEFT_FROM, buffer, order);
    weft_status status = run(w, &in);
    if (!status) status = run(w, &out);
    const weft_status freed = weft_free(buffer);
    return status ? status : freed;
}

/* A copy that no one worker can do: each side packs or unpacks pieces, unless they are dense
 * already. */
typedef struct {
    worker workers[WEFT_SIDES];
    weft_policy carrier; /* a GPU's */
    char *buffers[WEFT_SIDES];
    size_t buffer_bytes;
    int order[WEFT_MOST_AXES];
} relay;

static bool is_dense(const weft_copy_plan *piece, weft_side side, const int *order) {
    int64_t stride = piece->unit;
    for (int k = 0; k < piece->rank; k++) {
        const weft_copy_axis *axis = &piece->axis[order[k]];
        if (axis->extent > 1 && axis->stride[side] != stride) return false;
        stride *= axis->extent;
    }
    return true;
}

static weft_status relay_piece(relay *r, const weft_copy_plan *piece) {
    char *ends[WEFT_SIDES];
    for (weft_side side = 0; side < WEFT_SIDES; side++) {
        const worker *w = &r->workers[side];
        const bool needs_buffer = !is_dense(piece, side, r->order);
        if (needs_buffer && !r->buffers[side])
            r->buffers[side] = weft_alloc_uninitialized(w->site.queue ? w->policy : r->carrier,
                                                        w->site.queue ? WEFT_DEVICE : WEFT_PINNED,
                                                        buffer_label, r->buffer_bytes);
        ends[side] = needs_buffer ? r->buffers[side] : piece->data[side];
        if (!ends[side]) return WEFT_OUT_OF_MEMORY;
    }
    const weft_copy_plan pack = with_buffer(*piece, WEFT_TO, ends[WEFT_FROM], r->order),
                         unpack = with_buffer(*piece, WEFT_FROM, ends[WEFT_TO], r->order);
    weft_status status =
        ends[WEFT_FROM] == r->buffers[WEFT_FROM] ? run(r->workers[WEFT_FROM], &pack) : WEFT_OK;
    if (!status)
        status =
            weft_copy(r->carrier, ends[WEFT_TO], ends[WEFT_FROM], (size_t)weft_plan_bytes(piece));
    return status || ends[WEFT_TO] != r->buffers[WEFT_TO] ? status
                                                          : run(r->workers[WEFT_TO], &unpack);
}

/* Halves the outermost axis until the pieces fit the buffers. */
// NOLINTNEXTLINE(misc-no-recursion)
static weft_status relay_in_pieces(relay *r, weft_copy_plan plan) {
    if (weft_plan_bytes(&plan) <= PIECE_BYTES) return relay_piece(r, &plan);
    int k = plan.rank - 1;
    while (plan.axis[r->order[k]].extent == 1) k--;
    weft_copy_axis *axis = &plan.axis[r->order[k]];
    const int64_t whole = axis->extent, half = axis->extent = whole / 2;
    const weft_status status = relay_in_pieces(r, plan);
    for (weft_side side = 0; side < WEFT_SIDES; side++)
        plan.data[side] += half * axis->stride[side];
    axis->extent = whole - half;
    return status ? status : relay_in_pieces(r, plan);
}

static weft_status relay_copy(weft_policy policy, const weft_copy_plan *plan,
                              const weft_place *places) {
    relay r = {.buffer_bytes = (size_t)weft_min(weft_plan_bytes(plan), PIECE_BYTES)};
    weft_status status = weft_fence(policy);
    for (weft_side side = 0; side < WEFT_SIDES && !status; side++) {
        weft_mover mover;
        const weft_place own =
            places[side].space == WEFT_DEVICE ? places[side] : (weft_place){.space = WEFT_HOST};
        status = weft_report(weft_mover_between(policy, own, own, &mover));
        r.workers[side] = (worker){mover.policy, mover.site};
    }
    if (status) return status;
    /* A GPU reorders far faster than the host, so the pieces go in the host's order. */
    const bool to_host = !r.workers[WEFT_TO].site.queue;
    r.carrier = r.workers[r.workers[WEFT_FROM].site.queue ? WEFT_FROM : WEFT_TO].policy;
    weft_plan_order(plan, to_host ? WEFT_TO : WEFT_FROM, r.order);
    status = relay_in_pieces(&r, *plan);
    if (!status) status = weft_fence(r.workers[WEFT_TO].policy);
    for (weft_side side = 0; side < WEFT_SIDES; side++) {
        const weft_status freed = weft_free(r.buffers[side]);
        if (!status) status = freed;
    }
    return status;
}

static weft_status locate_side(const weft_copy_plan *plan, weft_side side, weft_place *place) {
    int64_t bytes;
    const char *lowest = plan->data[side] ? weft_plan_span(plan, side, &bytes) : NULL;
    return weft_locate_range(lowest, lowest ? (size_t)bytes : 0, place);
}

static weft_status check_destination(const weft_any_view *to) {
    for (int d = 0; d < to->rank; d++)
        if (to->stride[d] == 0 && to->extent[d] > 1)
            return weft_fail(WEFT_BAD_ARGUMENT,
                             "dimension %d of the destination has stride 0; each element needs a "
                             "place of its own",
                             d);
    return WEFT_OK;
}

static bool reaches_quickly(const weft_mover *mover, weft_place place) {
    return !mover->site.queue ||
           (place.space != WEFT_HOST && place.backend == mover->site.backend &&
            weft_gpu_reaches(weft_gpu_device_of(mover->site.queue), place));
}

static bool changes_nothing(const weft_copy_plan *plan) {
    for (const weft_copy_axis *axis = plan->axis; axis < plan->axis + plan->rank; axis++)
        if (axis->stride[WEFT_TO] != axis->stride[WEFT_FROM]) return false;
    return plan->data[WEFT_TO] == plan->data[WEFT_FROM];
}

static void append_shape(const weft_any_view *view) {
    for (int d = 0; d < view->rank; d++)
        weft_error_append("%s%" PRId64, d ? " x " : "", view->extent[d]);
}

static weft_status check_extents(const weft_any_view *to, const weft_any_view *from) {
    if (!memcmp(to->extent, from->extent, (size_t)to->rank * sizeof *to->extent)) return WEFT_OK;
    weft_error_set("the destination is ");
    append_shape(to);
    weft_error_append(", but the source is ");
    append_shape(from);
    weft_error_append("; slice them to equal extents");
    return WEFT_BAD_ARGUMENT;
}

weft_status weft_any_view_copy(weft_policy policy, weft_any_view to, weft_any_view from) {
    weft_status status = check_extents(&to, &from);
    if (!status && weft_any_view_count(to) * (int64_t)to.size == 0) return WEFT_OK;
    if (!status) status = check_destination(&to);
    const weft_copy_plan plan = status ? (weft_copy_plan){.rank = 0} : weft_plan_copy(&to, &from);
    weft_place places[WEFT_SIDES];
    weft_mover mover;
    for (weft_side side = 0; side < WEFT_SIDES && !status; side++)
        status = locate_side(&plan, side, &places[side]);
    if (!status) status = weft_mover_between(policy, places[WEFT_TO], places[WEFT_FROM], &mover);
    if (status) {
        if (status != WEFT_DEVICE_FAULT) {
            weft_error_prepend("\" to \"%s\": ", weft_label_of(to.data));
            weft_error_prepend("cannot copy a view of \"%s", weft_label_of(from.data));
        }
        return weft_report(status);
    }

    const worker w = {mover.policy, mover.site};
    const bool is_direct =
        reaches_quickly(&mover, places[WEFT_TO]) && reaches_quickly(&mover, places[WEFT_FROM]);
    if (changes_nothing(&plan)) status = WEFT_OK;
    else if (weft_plan_is_contiguous(&plan)) return run((worker){policy, mover.site}, &plan);
    else if (!is_direct) return relay_copy(policy, &plan, places);
    else status = weft_plan_overlaps(&plan) ? copy_overlapping(w, &plan) : run(w, &plan);
    return status || !mover.must_wait ? status : weft_fence(mover.policy);
}

/* A copy from one element, at stride 0. */
static weft_status fill_strided(worker w, const weft_any_view *view, const void *value) {
    weft_any_view repeated = {
        .data = weft_alloc_uninitialized(w.policy, WEFT_DEVICE, buffer_label, view->size)};
    if (!repeated.data) return WEFT_OUT_OF_MEMORY;
    const weft_copy_plan plan = weft_plan_copy(view, &repeated);
    weft_status status = weft_fill_bytes(w.policy, repeated.data, 1, value, view->size);
    if (!status) status = run(w, &plan);
    const weft_status freed = weft_free(repeated.data);
    return status ? status : freed;
}

weft_status weft_any_view_fill(weft_policy policy, weft_any_view view, const void *value) {
    if (weft_any_view_count(view) * (int64_t)view.size == 0) return WEFT_OK;
    const weft_copy_plan own = weft_plan_copy(&view, &view);
    weft_place place;
    weft_mover mover;
    weft_status status = check_destination(&view);
    if (!status && weft_plan_is_contiguous(&own))
        return weft_fill_bytes(policy, own.data[WEFT_TO], weft_any_view_count(view), value,
                               view.size);
    if (!status) status = locate_side(&own, WEFT_TO, &place);
    if (!status) status = weft_mover_between(policy, place, place, &mover);
    if (status) {
        if (status != WEFT_DEVICE_FAULT)
            weft_error_prepend("cannot fill a view of \"%s\": ", weft_label_of(view.data));
        return weft_report(status);
    }
    status = fill_strided((worker){mover.policy, mover.site}, &view, value);
    return status || !mover.must_wait ? status : weft_fence(mover.policy);
}
