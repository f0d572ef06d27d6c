#include "backend/gpu/device.h"
#include "base/settings.h"

#include <string.h>

void weft_history_add(weft_history *history, const weft_launch *launch) {
    const uint64_t number = atomic_load_explicit(&history->launched, memory_order_relaxed);
    weft_past_launch *past = &history->ring[number % WEFT_HISTORY_LENGTH];
    const char *label = launch->policy.label ? launch->policy.label : "";
    const size_t length = strnlen(label, sizeof past->label - 1);
    past->kernel = launch->kernel;
    memcpy(past->label, label, length);
    past->label[length] = '\0';
    const void **pointer = past->pointers;
    for (const weft_argument *argument = launch->kernel->arguments; argument->name; argument++)
        if (argument->is_pointer)
            memcpy((void *)pointer++, (const char *)launch->arguments + argument->offset,
                   sizeof *pointer);
    atomic_store_explicit(&history->launched, number + 1, memory_order_release);
}

static void name_unreachable(const weft_device *device, const char *name, const void *pointer) {
    char freed_label[WEFT_SHORT_LABEL_BYTES];
    const weft_place place = weft_gpu_locate(pointer);
    if (!pointer) weft_error_append("\n    argument \"%s\" is NULL", name);
    else if (!place.label && weft_registry_was_freed(pointer, freed_label))
        weft_error_append("\n    argument \"%s\" (%p) is in \"%s\", which has been freed", name,
                          pointer, freed_label);
    else if (weft_gpu_reaches(device, place)) return;
    else if (place.space == WEFT_DEVICE)
        weft_error_append("\n    argument \"%s\" (%p) is on %s GPU %d; copy it to this one", name,
                          pointer, weft_backend_name(place.backend), place.device);
    else
        weft_error_append(
            "\n    argument \"%s\" (%p) is not memory that this GPU can reach; get it from "
            "weft_alloc with the launch's policy",
            name, pointer);
}

static void name_suspect(const weft_device *device, const weft_past_launch *past,
                         const char *lead) {
    const weft_kernel *kernel = past->kernel;
    weft_error_append("\n  %s kernel \"%s\" (%s:%d)", lead, kernel->name, kernel->file,
                      kernel->line);
    if (past->label[0]) weft_error_append(", launched as \"%s\"", past->label);
    const void *const *pointer = past->pointers;
    for (const weft_argument *argument = kernel->arguments; argument->name; argument++)
        if (argument->is_pointer) name_unreachable(device, argument->name, *pointer++);
}

static const weft_past_launch *remembered(const weft_history *history, uint64_t number) {
    const weft_past_launch *past = &history->ring[number % WEFT_HISTORY_LENGTH];
    const uint64_t launched = history->launched;
    return number < launched && launched - number <= WEFT_HISTORY_LENGTH && past->kernel ? past
                                                                                         : NULL;
}

/* The launch that was running or had run last, or NULL. */
static const weft_past_launch *latest_started(const weft_history *history) {
    const uint64_t started = __atomic_load_n(history->started, __ATOMIC_RELAXED),
                   finished = history->finished;
    return remembered(history, started > finished ? started : finished);
}

void weft_history_name(weft_device *device, const void *stream, uint64_t number) {
    for (weft_queue *queue = device->primary; queue && stream; queue = weft_queue_after(queue)) {
        pthread_mutex_lock(&queue->lock);
        const weft_past_launch *past =
            queue->stream == stream ? remembered(&queue->history, number) : NULL;
        if (past) name_suspect(device, past, "in");
        pthread_mutex_unlock(&queue->lock);
    }
}

void weft_history_blame(weft_device *device) {
    int suspects = 0;
    for (weft_queue *queue = device->primary; queue; queue = weft_queue_after(queue)) {
        pthread_mutex_lock(&queue->lock);
        const weft_past_launch *past = latest_started(&queue->history);
        if (past) name_suspect(device, past, suspects++ ? "or, on another queue, in" : "in");
        pthread_mutex_unlock(&queue->lock);
    }
    if (suspects == 0)
        weft_error_append("\n  outside Weft's kernels; look at the other code that uses this GPU");
    else if (suspects == 1)
        weft_error_append(
            "\n  Check its pointers and indices, or run it on the sim back end or under %s.",
            device->driver->checker);
    else weft_error_append("\n  Set WEFT_SYNC=1 to find which.");
}

void weft_history_forget(weft_device *device, const weft_image *image) {
    for (weft_queue *queue = device->primary; queue; queue = weft_queue_after(queue)) {
        pthread_mutex_lock(&queue->lock);
        for (weft_past_launch *past = queue->history.ring;
             past < queue->history.ring + WEFT_HISTORY_LENGTH; past++)
            if (past->kernel && past->kernel->image == image) past->kernel = NULL;
        pthread_mutex_unlock(&queue->lock);
    }
}
