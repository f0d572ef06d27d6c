#include "backend/gpu/device.h"

#include <string.h>

enum { MOST_SUSPECTS = 8 };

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
            memcpy((void *)pointer++, (const char *)launch->arguments + argument->offset, sizeof *pointer);
    atomic_store_explicit(&history->launched, number + 1, memory_order_release);
}

static weft_queue *next_queue(weft_device *device, const weft_queue *queue) {
    return queue == device->primary ? device->extras : queue->next;
}

static void name_unreachable(const weft_device *device, const char *name, const void *pointer) {
    char freed_label[WEFT_SHORT_LABEL_BYTES];
    const weft_place place = weft_gpu_locate(pointer);
    if (!pointer) weft_error_append("\n    argument \"%s\" is NULL", name);
    else if (!place.label && weft_registry_was_freed(pointer, freed_label))
        weft_error_append("\n    argument \"%s\" (%p) is in \"%s\", which has been freed", name, pointer, freed_label);
    else if (weft_gpu_reaches(device, place)) return;
    else if (place.space == WEFT_DEVICE)
        weft_error_append("\n    argument \"%s\" (%p) is on GPU %d; copy it to this one", name, pointer, place.device);
    else
        weft_error_append("\n    argument \"%s\" (%p) is not memory that this GPU can reach; get it from "
                          "weft_alloc with the launch's policy", name, pointer);
}

static void name_suspect(const weft_device *device, const weft_past_launch *past) {
    const weft_kernel *kernel = past->kernel;
    weft_error_append("\n  kernel \"%s\" (%s:%d)", kernel->name, kernel->file, kernel->line);
    if (past->label[0]) weft_error_append(", launched as \"%s\"", past->label);
    const void *const *pointer = past->pointers;
    for (const weft_argument *argument = kernel->arguments; argument->name; argument++)
        if (argument->is_pointer) name_unreachable(device, argument->name, *pointer++);
}

static int count_unreachable(const weft_device *device, const weft_past_launch *past) {
    const void *const *pointer = past->pointers;
    int count = 0;
    for (const weft_argument *argument = past->kernel->arguments; argument->name; argument++)
        if (argument->is_pointer) count += !weft_gpu_reaches(device, weft_gpu_locate(*pointer++));
    return count;
}

typedef struct {
    weft_past_launch launch[MOST_SUSPECTS];
    int count;
    bool overflowed;
} suspects;

static void suspect(suspects *all, const weft_past_launch *past) {
    for (int k = 0; k < all->count; k++)
        if (all->launch[k].kernel == past->kernel) return;
    if (all->count < MOST_SUSPECTS) all->launch[all->count++] = *past;
    else all->overflowed = true;
}

static void gather_suspects(weft_device *device, bool only_with_bad_pointers, suspects *all) {
    for (weft_queue *queue = device->primary; queue; queue = next_queue(device, queue)) {
        pthread_mutex_lock(&queue->lock);
        const uint64_t launched = queue->history.launched;
        uint64_t number = queue->history.finished;
        if (launched - number > WEFT_HISTORY_LENGTH) number = launched - WEFT_HISTORY_LENGTH;
        for (; number < launched; number++) {
            const weft_past_launch *past = &queue->history.ring[number % WEFT_HISTORY_LENGTH];
            if (past->kernel && (!only_with_bad_pointers || count_unreachable(device, past))) suspect(all, past);
        }
        pthread_mutex_unlock(&queue->lock);
    }
}

void weft_history_blame(weft_device *device) {
    suspects all = {.count = 0};
    gather_suspects(device, true, &all);
    gather_suspects(device, false, &all);
    if (all.count == 0) weft_error_append(". No kernel of Weft's was running; look at the other code that uses this GPU");
    else if (all.count == 1) weft_error_append(". Run under compute-sanitizer to find the line. It was:");
    else weft_error_append(". Set WEFT_SYNC=1 to find which. It was one of these, the likeliest first:");
    for (int k = 0; k < all.count; k++) name_suspect(device, &all.launch[k]);
    if (all.overflowed) weft_error_append("\n  and others");
}

void weft_history_forget(weft_device *device, const weft_image *image) {
    for (weft_queue *queue = device->primary; queue; queue = next_queue(device, queue)) {
        pthread_mutex_lock(&queue->lock);
        for (weft_past_launch *past = queue->history.ring; past < queue->history.ring + WEFT_HISTORY_LENGTH; past++)
            if (past->kernel && past->kernel->image == image) past->kernel = NULL;
        pthread_mutex_unlock(&queue->lock);
    }
}
