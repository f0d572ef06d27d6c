/*
 * GPU memory. Device allocations come from the driver's pool, in the order of the primary queue.
 * The other queues wait for it after an allocation, and it waits for them before a free, so that
 * memory is safe on every queue and the host never blocks.
 */
#include "backend/gpu/device.h"
#include "base/arithmetic.h"

enum { STAGING_BYTES = 32 << 20 };

static int order_queues(weft_device *device, bool primary_leads) {
    void *primary = device->primary->stream;
    int code = 0;
    pthread_mutex_lock(&device->lock);
    for (const weft_queue *extra = device->extras; extra && !code; extra = extra->next)
        code = primary_leads ? device->driver->stream_follow(extra->stream, primary)
                             : device->driver->stream_follow(primary, extra->stream);
    pthread_mutex_unlock(&device->lock);
    return code;
}

static int allocate(weft_device *device, weft_space space, size_t bytes, void **pointer) {
    const weft_driver *driver = device->driver;
    if (space != WEFT_DEVICE) return driver->shared_alloc(space, bytes, pointer);
    /* The pool would map all the memory there is before it gave up. */
    if (bytes > device->facts.memory_bytes) return WEFT_HOST_OUT_OF_MEMORY;
    int code = driver->pool_alloc(device->pool, bytes, device->primary->stream, pointer);
    if (code) return code;
    code = order_queues(device, true);
    if (code) driver->pool_free(*pointer, device->primary->stream);
    return code;
}

weft_status weft_gpu_alloc(weft_device *device, weft_space space, size_t bytes, void **pointer) {
    weft_visit visit;
    weft_status status = weft_device_enter(device, &visit);
    if (status) return status;
    const int code = allocate(device, space, bytes, pointer);
    size_t available = 0;
    if (code && space == WEFT_DEVICE) device->driver->free_bytes(&available);
    status = weft_device_leave(&visit, code, "allocating");
    if (status == WEFT_OUT_OF_MEMORY && space == WEFT_DEVICE)
        weft_error_append(", with %zu of %zu MiB free", available >> 20,
                          device->facts.memory_bytes >> 20);
    return status;
}

void weft_gpu_label(const weft_device *device, void *pointer, const char *label, size_t bytes) {
    if (device->driver->label) device->driver->label(pointer, label, bytes);
}

weft_status weft_gpu_zero(weft_device *device, void *pointer, size_t bytes) {
    weft_visit visit;
    const weft_status status = weft_device_enter(device, &visit);
    if (status) return status;
    const int code = device->driver->zero(pointer, bytes, device->primary->stream);
    return weft_device_leave(&visit, code ? code : order_queues(device, true), "zeroing");
}

weft_status weft_gpu_free(weft_device *device, weft_space space, void *pointer) {
    weft_visit visit;
    const weft_status status = weft_device_enter(device, &visit);
    if (status) return status;
    int code = space == WEFT_DEVICE ? order_queues(device, false)
                                    : device->driver->shared_free(space, pointer);
    if (!code && space == WEFT_DEVICE)
        code = device->driver->pool_free(pointer, device->primary->stream);
    return weft_device_leave(&visit, code, "freeing");
}

/* Goes piece by piece through a bounded buffer, starting where it overwrites no source. */
static int copy_overlapping(const weft_queue *queue, char *to, const char *from, size_t bytes) {
    const weft_driver *driver = queue->device->driver;
    const size_t most = (size_t)weft_min((int64_t)bytes, STAGING_BYTES);
    void *staging;
    int code = driver->pool_alloc(queue->device->pool, most, queue->stream, &staging);
    if (code) return code;
    for (size_t done = 0, piece; done < bytes && !code; done += piece) {
        piece = (size_t)weft_min((int64_t)(bytes - done), (int64_t)most);
        const size_t at = to < from ? done : bytes - done - piece;
        code = driver->copy(staging, from + at, piece, queue->stream);
        if (!code) code = driver->copy(to + at, staging, piece, queue->stream);
    }
    const int freed = driver->pool_free(staging, queue->stream);
    return code ? code : freed;
}

static int copy(const weft_queue *queue, void *to, const void *from, size_t bytes) {
    const weft_driver *driver = queue->device->driver;
    if (weft_overlap(to, bytes, from, bytes)) return copy_overlapping(queue, to, from, bytes);
    /* One GPU has no mapping of another's pool, so the driver must be told whose each side is. */
    const weft_device *target = weft_device_if_open(weft_gpu_holder_of(weft_gpu_locate(to)));
    const weft_device *source =
        target ? weft_device_if_open(weft_gpu_holder_of(weft_gpu_locate(from))) : NULL;
    if (!source || source == target) return driver->copy(to, from, bytes, queue->stream);
    return driver->copy_between(to, target->context, from, source->context, bytes, queue->stream);
}

weft_status weft_gpu_copy(weft_queue *queue, void *to, const void *from, size_t bytes) {
    weft_visit visit;
    const weft_status status = weft_device_enter(queue->device, &visit);
    return status ? status : weft_device_leave(&visit, copy(queue, to, from, bytes), "copying");
}
