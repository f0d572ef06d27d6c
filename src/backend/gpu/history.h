/* A queue's latest launches, kept so that a fault, which surfaces later, can be traced to one. */
#ifndef WEFT_BACKEND_GPU_HISTORY_H
#define WEFT_BACKEND_GPU_HISTORY_H

#include "base/registry.h"

#include <stdatomic.h>
#include <weft/detail/descriptor.h>

enum { WEFT_HISTORY_LENGTH = 1024 }; /* about as many launches as a driver will queue */

typedef struct {
    const weft_kernel *kernel;          /* NULL once its library is unloaded */
    char label[WEFT_SHORT_LABEL_BYTES]; /* empty if the launch had none */
    const void *pointers[WEFT_MAX_ARGUMENTS];
} weft_past_launch;

typedef struct {
    _Atomic uint64_t launched, finished;
    weft_past_launch ring[WEFT_HISTORY_LENGTH];
} weft_history;

/* Needs the queue's lock. */
void weft_history_add(weft_history *history, const weft_launch *launch);

/* The first `launched` launches have ended well. */
static inline void weft_history_settle(weft_history *history, uint64_t launched) {
    atomic_store_explicit(&history->finished, launched, memory_order_relaxed);
}

/* These need the device's lock. Blame adds the suspects to the current error. */
void weft_history_blame(struct weft_device *device);
void weft_history_forget(struct weft_device *device, const struct weft_image *image);

#endif
