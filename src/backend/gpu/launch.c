/* Queues a kernel, and brings its result home. */
#include "backend/gpu/job.h"
#include "base/settings.h"

#include <string.h>

enum { MOST_TAGS = 1 << 30, SPINS_BETWEEN_POLLS = 1 << 16 };

int weft_job_enqueue(weft_gpu_job *job, int64_t groups) {
    weft_queue *queue = job->queue;
    const weft_driver *driver = queue->device->driver;
    if (++queue->tags_used >= MOST_TAGS) {
        weft_scratch *scratch = queue->scratch;
        int code = driver->zero(scratch->cells, sizeof scratch->cells, queue->stream);
        if (!code) code = driver->zero(&scratch->tickets, sizeof scratch->tickets, queue->stream);
        if (code) return code;
        queue->tags_used = 0;
    }
    void *parameters[] = {&job->parameters, (void *)job->arguments, (void *)job->start_value};
    return driver->launch(job->entry.function, (unsigned)groups, job->threads, job->shared_bytes,
                          queue->stream, parameters);
}

static int enqueue_pattern(weft_gpu_job *job) {
    return job->request->kernel->is_team ? weft_league_enqueue(job) : weft_grid_enqueue(job);
}

static int enqueue_with_context(const weft_gpu_job *plain) {
    char arguments[plain->entry.traits->bytes_with_context + 1];
    memset(arguments, 0, sizeof arguments);
    memcpy(arguments, plain->arguments, plain->entry.traits->argument_bytes);
    weft_gpu_job job = *plain;
    job.arguments = arguments;
    const int code = weft_context_fill(job.queue, &job.entry, arguments);
    return code ? code : enqueue_pattern(&job);
}

static int enqueue_all(weft_gpu_job *job) {
    if (job->request->kernel->pattern == WEFT_PATTERN_FOR && job->parameters.tiles == 0) return 0;
    weft_history *history = &job->queue->history;
    pthread_mutex_lock(&job->queue->lock);
    job->parameters.number = history->launched;
    job->parameters.started = history->finished == history->launched ? NULL : history->started;
    const int code =
        job->entry.traits->slot_count ? enqueue_with_context(job) : enqueue_pattern(job);
    if (!code) weft_history_add(history, job->request);
    pthread_mutex_unlock(&job->queue->lock);
    return code;
}

/* Watching the mailbox is quicker than asking the driver, which is polled only for faults. */
static int read_mailbox(const weft_queue *queue, size_t pieces, uint32_t *value) {
    for (size_t k = 0, spins = 1; k < pieces; spins++) {
        const uint64_t word = __atomic_load_n(&queue->mailbox[k], __ATOMIC_ACQUIRE);
        if (word >> 32 == WEFT_MAILBOX_TAG) {
            value[k++] = (uint32_t)word;
        } else if (spins % SPINS_BETWEEN_POLLS == 0) {
            const int code = queue->device->driver->stream_poll(queue->stream);
            if (code) return code;
        }
    }
    return 0;
}

static int run_to_host(weft_gpu_job *job) {
    weft_queue *queue = job->queue;
    const weft_kernel *kernel = job->request->kernel;
    const size_t pieces = weft_piece_count(kernel->value_size);
    uint32_t value[WEFT_MAX_VALUE_BYTES / sizeof(uint32_t)];
    pthread_mutex_lock(&queue->mailbox_lock);
    memset(queue->mailbox, 0, pieces * sizeof *queue->mailbox);
    job->parameters.mailbox = queue->mailbox;
    int code = enqueue_all(job);
    /* A result can overtake the kernel's other writes, which the caller may be about to read. */
    if (!code && job->entry.traits->writes) code = weft_queue_finish(queue);
    if (!code) code = read_mailbox(queue, pieces, value);
    pthread_mutex_unlock(&queue->mailbox_lock);
    if (code) return code;
    weft_history_settle(&queue->history, job->parameters.number + 1);
    memcpy(job->request->result, value, kernel->value_size);
    return 0;
}

/* Most results are local variables, and this is far quicker than asking the driver. */
static bool is_on_own_stack(const void *pointer) {
    static _Thread_local void *bottom;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (!bottom && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &bottom, &size);
        pthread_attr_destroy(&attributes);
    }
    /* An unlimited stack has no true bottom, so only the part in use counts. */
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0), top = (uintptr_t)bottom + size;
    return here > (uintptr_t)bottom && (uintptr_t)pointer > here && (uintptr_t)pointer < top;
}

static weft_status place_value(const weft_device *device, const char *role, const void *pointer,
                               weft_place *place) {
    if (!is_on_own_stack(pointer)) *place = weft_gpu_locate(pointer);
    if (place->space != WEFT_DEVICE || weft_gpu_reaches(device, *place)) return WEFT_OK;
    return weft_fail(
        WEFT_BAD_ARGUMENT,
        "its %s is on %s GPU %d, but it runs on %s GPU %d; put it there or on the host", role,
        weft_backend_name(place->backend), place->device,
        weft_backend_name(device->driver->backend), device->ordinal);
}

static weft_status place_values(weft_gpu_job *job, bool *result_on_host) {
    static const char nothing[WEFT_MAX_VALUE_BYTES];
    const weft_launch *request = job->request;
    weft_place result = {.space = WEFT_HOST, .backend = WEFT_SEQ}, start = result;
    weft_status status = WEFT_OK;
    if (request->result)
        status = place_value(job->queue->device, "result", request->result, &result);
    if (!status && request->start)
        status = place_value(job->queue->device, "start", request->start, &start);
    /* The host reads a start that it can, and earlier kernels may still be writing that. */
    if (!status && request->start && start.space != WEFT_DEVICE &&
        weft_gpu_reaches(job->queue->device, start))
        status = weft_gpu_wait(job->queue);

    *result_on_host = request->result && result.space != WEFT_DEVICE;
    job->parameters.result = *result_on_host ? NULL : request->result;
    job->start_value = nothing;
    if (request->start && start.space == WEFT_DEVICE) {
        job->parameters.start_kind = WEFT_START_IN_MEMORY;
        job->parameters.start = request->start;
    } else if (request->start) {
        job->parameters.start_kind = WEFT_START_IN_PARAMETER;
        job->start_value = request->start;
    }
    return status;
}

weft_status weft_gpu_launch_kernel(weft_queue *queue, const weft_launch *launch, int64_t count) {
    weft_gpu_job job = {.queue = queue,
                        .request = launch,
                        .arguments = launch->arguments,
                        .parameters.scratch = queue->scratch};
    bool result_on_host = false;
    weft_visit visit;
    weft_status status = weft_entry_find(queue->device, launch->kernel, &job.entry);
    if (!status && launch->kernel->is_team) status = weft_league_shape(&job, count);
    else if (!status) weft_grid_shape(&job, count);
    if (!status) status = place_values(&job, &result_on_host);
    if (!status) status = weft_device_enter(queue->device, &visit);
    if (status) return status;
    int code = result_on_host ? run_to_host(&job) : enqueue_all(&job);
    if (!code && weft_setting.sync) code = weft_queue_finish(queue);
    return weft_device_leave(&visit, code, "launching");
}
