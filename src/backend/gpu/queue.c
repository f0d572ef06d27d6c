/* Queues, and waiting for them. */
#include "backend/gpu/device.h"

#include <stdlib.h>

int weft_queue_close(weft_queue *queue) {
    const weft_driver *driver = queue->device->driver;
    weft_printer_close(queue);
    weft_tables_free(queue);
    if (queue->scratch) driver->pool_free(queue->scratch, queue->stream);
    const int code = queue->scratch ? driver->stream_wait(queue->stream) : 0;
    if (queue->mailbox) driver->shared_free(WEFT_PINNED, queue->mailbox);
    if (queue->owns_stream && queue->stream) driver->stream_destroy(queue->stream);
    pthread_mutex_destroy(&queue->lock);
    pthread_mutex_destroy(&queue->mailbox_lock);
    free(queue);
    return code;
}

/* Everything that a launch needs is made here, since allocating can block behind a kernel. */
int weft_queue_open(weft_device *device, void *const *stream, weft_queue **opened) {
    const weft_driver *driver = device->driver;
    weft_queue *queue = calloc(1, sizeof *queue);
    if (!queue) return WEFT_HOST_OUT_OF_MEMORY;
    queue->device = device;
    queue->owns_stream = !stream;
    pthread_mutex_init(&queue->lock, NULL);
    pthread_mutex_init(&queue->mailbox_lock, NULL);
    int code = 0;
    if (stream) queue->stream = *stream;
    else code = driver->stream_create(!device->primary, &queue->stream);
    const size_t mailbox_words = weft_piece_count(WEFT_MAX_VALUE_BYTES);
    if (!code)
        code = driver->shared_alloc(WEFT_PINNED, (mailbox_words + 2) * sizeof(uint64_t),
                                    (void **)&queue->mailbox);
    if (!code) *(queue->history.started = queue->mailbox + mailbox_words) = 0;
    if (!code)
        code = driver->pool_alloc(device->pool, sizeof *queue->scratch, queue->stream,
                                  (void **)&queue->scratch);
    if (!code) code = driver->zero(queue->scratch, sizeof *queue->scratch, queue->stream);
    if (code) weft_queue_close(queue);
    else *opened = queue;
    return code;
}

/* A new queue starts behind the primary one, where the allocations so far are ordered. */
static int enlist(weft_queue *queue, uint64_t *id) {
    static _Atomic uint64_t last_id;
    weft_device *device = queue->device;
    pthread_mutex_lock(&device->lock);
    const int code = device->driver->stream_follow(queue->stream, device->primary->stream);
    if (!code) {
        *id = queue->id = ++last_id;
        queue->next = device->extras;
        device->extras = queue;
    }
    pthread_mutex_unlock(&device->lock);
    if (code) weft_queue_close(queue);
    return code;
}

weft_status weft_gpu_queue_create(weft_device *device, void *const *stream, uint64_t *id) {
    weft_queue *queue = NULL;
    weft_visit visit;
    weft_status status = weft_device_enter(device, &visit);
    if (status) return status;
    void *context = device->context;
    int code = stream ? device->driver->stream_context(*stream, &context) : 0;
    const bool foreign = context != device->context;
    if (!code && !foreign) code = weft_queue_open(device, stream, &queue);
    if (!code && !foreign) code = enlist(queue, id);
    status = weft_device_leave(&visit, code, "making a queue");
    if (status || !foreign) return status;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "the stream is per-thread, or not in the primary context of GPU %d; create "
                     "one there, or name its device with weft_with_device",
                     device->ordinal);
}

weft_status weft_gpu_queue_destroy(weft_queue *queue) {
    weft_device *device = queue->device;
    weft_visit visit;
    weft_status status = weft_gpu_wait(queue);
    if (!status) status = weft_device_enter(device, &visit);
    if (status) return status;
    pthread_mutex_lock(&device->lock);
    weft_queue **link = &device->extras;
    while (*link != queue) link = &(*link)->next;
    *link = queue->next;
    pthread_mutex_unlock(&device->lock);
    return weft_device_leave(&visit, weft_queue_close(queue), "destroying a queue");
}

weft_queue *weft_queue_find(uint64_t id) {
    weft_queue *queue = NULL;
    for (int k = 0; k < weft_device_limit() && !queue; k++) {
        weft_device *device = weft_device_if_open(k);
        if (!device) continue;
        pthread_mutex_lock(&device->lock);
        for (queue = device->extras; queue && queue->id != id;) queue = queue->next;
        pthread_mutex_unlock(&device->lock);
    }
    return queue;
}

int weft_queue_finish(weft_queue *queue) {
    const uint64_t launched = queue->history.launched;
    const int code = queue->device->driver->stream_wait(queue->stream);
    if (!code) weft_history_settle(&queue->history, launched);
    weft_printer_drain(queue);
    return code;
}

int weft_device_finish(weft_device *device) {
    int code = weft_queue_finish(device->primary);
    if (!code) code = device->driver->wait_for_device();
    pthread_mutex_lock(&device->lock);
    for (const weft_queue *extra = device->extras; extra; extra = extra->next)
        weft_printer_drain(extra);
    pthread_mutex_unlock(&device->lock);
    return code;
}

weft_status weft_gpu_wait(weft_queue *queue) {
    weft_visit visit;
    const weft_status status = weft_device_enter(queue->device, &visit);
    return status ? status : weft_device_leave(&visit, weft_queue_finish(queue), "waiting");
}

weft_status weft_device_wait(weft_device *device, bool trim) {
    weft_visit visit;
    const weft_status status = weft_device_enter(device, &visit);
    if (status) return status;
    int code = weft_device_finish(device);
    if (!code && trim) code = device->driver->pool_trim(device->pool);
    return weft_device_leave(&visit, code, "waiting");
}

/* One device's failure excuses no other from the wait. */
weft_status weft_gpu_wait_all(weft_gpu_wait_kind kind) {
    weft_status status = WEFT_OK;
    for (int k = 0; k < weft_device_limit(); k++) {
        weft_device *device = weft_device_if_open(k);
        if (!device || (kind == WEFT_WAIT_UNTIL_IDLE && device->faulted)) continue;
        const weft_status failure = weft_device_wait(device, kind == WEFT_WAIT_AND_TRIM);
        if (failure) status = failure;
    }
    return status;
}

weft_device *weft_gpu_device_of(const weft_queue *queue) { return queue->device; }
void *weft_gpu_stream_of(const weft_queue *queue) { return queue->stream; }
