/*
 * A queue's latest launches, kept so that a fault, which surfaces later, can be traced to one.
 * Launches are numbered from 0. Each kernel posts its number as it starts, unless the queue was
 * idle and it is first in line anyway, so the one that was running is the later of `started` and
 * `finished`.
 */
#ifndef WEFT_BACKEND_GPU_HISTORY_H
#define WEFT_BACKEND_GPU_HISTORY_H

#include "base/registry.h"

#include <stdatomic.h>
#include <weft/detail/descriptor.h>

enum { WEFT_HISTORY_LENGTH = 2048 }; /* more launches than a driver will queue */

typedef struct {
    const weft_kernel *kernel;          /* NULL once its library is unloaded */
    char label[WEFT_SHORT_LABEL_BYTES]; /* empty if the launch had none */
    const void *pointers[WEFT_MAX_ARGUMENTS];
} weft_past_launch;

typedef struct {
    _Atomic uint64_t launched, finished;
    uint64_t *started; /* in pinned memory, which outlives a fault */
    weft_past_launch ring[WEFT_HISTORY_LENGTH];
} weft_history;

/* Needs the queue's lock. */
void weft_history_add(weft_history *history, const weft_launch *launch);

/* The first `launched` launches have ended well. */
static inline void weft_history_settle(weft_history *history, uint64_t launched) {
    atomic_store_explicit(&history->finished, launched, memory_order_relaxed);
}

/* These need the device's lock. The first two add a known launch, or the suspects, to the error. */
void weft_history_name(struct weft_device *device, const void *stream, uint64_t number);
void weft_history_blame(struct weft_device *device);
void weft_history_forget(struct weft_device *device, const struct weft_image *image);

#endif
