/*
 * A scatter. Each group adds to a copy in its shared memory, if the launch gives it one, and at the
 * end adds that to the array. No load can cross an atomic, so each item's last term waits until its
 * batch has run.
 */
#include "cells.h"
#include "items.h"

#include <weft/detail/scatter.h>

typedef struct {
    bool is_due;
    int64_t index;
    uint64_t value[2];
} term;

typedef struct {
    char *data;
    int64_t length;
    size_t size;
    int64_t stray; /* an index that was out of range, or 0 */
    bool has_stray;
    term latest, pending[WEFT_MOST_ITEMS];
} gpu_bins;

static void settle(gpu_bins *bins, weft_joiner *add_atomically, term *t) {
    const bool is_inside = (uint64_t)t->index < (uint64_t)bins->length;
    _Alignas(16) uint64_t value[2] = {t->value[0], t->value[1]};
    if (t->is_due && is_inside) add_atomically(bins->data + (size_t)t->index * bins->size, value);
    if (t->is_due && !is_inside) {
        bins->stray = t->index;
        bins->has_stray = true;
    }
    t->is_due = false;
}

void weft_gpu_scatter_add(void *bins, weft_joiner *add_atomically, int64_t index, uint64_t low,
                          uint64_t high) {
    gpu_bins *own = bins;
    settle(own, add_atomically, &own->latest);
    own->latest = (term){true, index, {low, high}};
}

static void run_item(const void *kernel, const int64_t *index, void *partial, bool final) {
    const weft_inner_kernel *user = kernel;
    gpu_bins *bins = partial;
    bins->latest.is_due = false;
    user->body->call(user->arguments, index, bins, final);
#pragma clang loop unroll(full)
    for (int k = WEFT_MOST_ITEMS - 1; k > 0; k--) bins->pending[k] = bins->pending[k - 1];
    bins->pending[0] = bins->latest;
}

static bool is_zero(const weft_body *body, const weft_piece *value) {
    weft_piece bits = 0;
    for (size_t k = 0; k * sizeof bits < body->value_size; k++) bits |= value[k];
    return !bits;
}

void weft_gpu_scatter(const weft_body *body, uint32_t items, const weft_gpu_launch *launch,
                      const void *arguments, const void *start WEFT_UNUSED) {
    const weft_scatter_plan *plan = arguments;
    const uint32_t copied = launch->copied_elements;
    gpu_bins bins = {copied ? weft_shared_slot(body, 0) : plan->array, plan->length,
                     .size = body->value_size};
    weft_announce(launch);
    for (uint32_t j = weft_gpu_thread(); j < copied; j += WEFT_GROUP_SIZE)
        body->identity(weft_shared_slot(body, j));
    if (copied) weft_gpu_barrier();
#pragma clang loop unroll(disable)
    for (uint64_t tile = weft_gpu_group(); tile < launch->tiles; tile += weft_gpu_groups()) {
        weft_run_tile(WEFT_AROUND(body, run_item), items, launch,
                      &(weft_inner_kernel){body, arguments}, tile, &bins);
#pragma clang loop unroll(full)
        for (uint32_t k = 0; k < items; k++) settle(&bins, body->join, &bins.pending[k]);
    }
    if (bins.has_stray) body->refuse_bin(bins.stray, bins.length);
    if (copied) weft_gpu_barrier();
#pragma clang loop unroll(disable)
    for (uint32_t j = weft_gpu_thread(); j < copied; j += WEFT_GROUP_SIZE)
        if (!is_zero(body, weft_shared_slot(body, j)))
            body->join((char *)plan->array + j * body->value_size, weft_shared_slot(body, j));
}
