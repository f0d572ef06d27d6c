/* Queues a kernel, and brings its result home. */
#include "backend/gpu/device.h"
#include "backend/gpu/shape.h"
#include "base/arithmetic.h"
#include "base/league.h"
#include "base/settings.h"

#include <string.h>

enum {
    MOST_GROUPS = UINT32_MAX / WEFT_GROUP_SIZE, /* AMD counts a launch's threads in 32 bits */
    MOST_TAGS = 1 << 30,
    REDUCTION_ROUNDS = 2, /* of resident groups, so that early finishers find more work */
    MOST_GATHERED = 32,   /* groups' results, by each thread of a team */
    TEAM_THREADS_PER_PROCESSOR = 1 << 15, /* starting more costs more than it balances */
    SPINS_BETWEEN_POLLS = 1 << 16,
};

typedef struct {
    weft_queue *queue;
    const weft_launch *request;
    weft_entry entry;
    weft_gpu_launch parameters;
    uint32_t threads; /* of a group */
    size_t shared_bytes;
    const void *arguments;
    const void *start_value; /* passed by value to a scan; it must be readable even if unused */
} gpu_job;

static int64_t cell_capacity(const weft_kernel *kernel) {
    return WEFT_CELL_WORDS / (int64_t)weft_piece_count(kernel->value_size);
}

static int enqueue(gpu_job *job, int64_t groups) {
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

static int enqueue_loop(gpu_job *job) {
    weft_gpu_launch *p = &job->parameters;
    int code = 0;
    for (; p->first_tile < p->tiles && !code; p->first_tile += MOST_GROUPS)
        code = enqueue(job, weft_min((int64_t)(p->tiles - p->first_tile), MOST_GROUPS));
    return code;
}

static int enqueue_reduction(gpu_job *job) {
    const int64_t tiles = weft_max(1, (int64_t)job->parameters.tiles);
    const weft_kernel *kernel = job->request->kernel;
    int64_t groups = weft_min(tiles, (int64_t)job->entry.resident_groups * REDUCTION_ROUNDS);
    /* One group joins them all, which for large values takes as long as several tiles each. */
    if (kernel->has_intake) groups = weft_min(tiles, job->entry.resident_groups);
    else if (weft_value_is_large(kernel->value_size))
        groups = weft_min(groups,
                          weft_min(job->entry.resident_groups, (int64_t)8 << weft_log2(tiles) / 2));
    return enqueue(job, weft_min(groups, cell_capacity(kernel)));
}

/* A scan with more tiles than cells runs in parts, each starting from the last one's total. */
static int enqueue_scan(gpu_job *job) {
    weft_gpu_launch *p = &job->parameters;
    /* The batches, of 8 tiles or more, need the rest of the cells. */
    const int64_t most = cell_capacity(job->request->kernel) * 7 / 8;
    void *const result = p->result;
    uint64_t *const mailbox = p->mailbox;
    p->result = p->scratch->carry;
    p->mailbox = NULL;
    while ((int64_t)(p->tiles - p->first_tile) > most) {
        const int code = enqueue(job, most);
        if (code) return code;
        p->first_tile += (uint64_t)most;
        p->start = p->scratch->carry;
        p->start_kind = WEFT_START_IN_MEMORY;
    }
    p->result = result;
    p->mailbox = mailbox;
    return enqueue(job, weft_max(1, (int64_t)(p->tiles - p->first_tile)));
}

/* A group runs several teams if they are very many, or have partial results or large scratch. */
static int count_team_groups(const gpu_job *job, int64_t *groups) {
    const weft_device *device = job->queue->device;
    const weft_kernel *kernel = job->request->kernel;
    const int64_t large = weft_level_bytes(&job->parameters.teams.shape, 1);
    const int64_t most_threads = (int64_t)device->facts.processors * TEAM_THREADS_PER_PROCESSOR;
    *groups = weft_max(1, weft_min((int64_t)job->parameters.extent, most_threads / job->threads));
    if (kernel->pattern == WEFT_PATTERN_FOR && !large) return 0;
    int each = 1;
    const int code = device->driver->groups_per_processor(job->entry.function, job->threads,
                                                          job->shared_bytes, &each);
    const int64_t resident = (int64_t)each * device->facts.processors;
    *groups = weft_min(*groups, large ? weft_min(resident, WEFT_MOST_LARGE_SCRATCH / large)
                                      : resident * REDUCTION_ROUNDS);
    if (kernel->pattern == WEFT_PATTERN_REDUCE)
        *groups = weft_min(*groups,
                           weft_min(cell_capacity(kernel), (int64_t)job->threads * MOST_GATHERED));
    *groups = weft_max(1, *groups);
    return code;
}

static int enqueue_teams(gpu_job *job) {
    const weft_device *device = job->queue->device;
    weft_gpu_teams *teams = &job->parameters.teams;
    int64_t groups;
    int code = count_team_groups(job, &groups);
    const size_t large = (size_t)(groups * weft_level_bytes(&teams->shape, 1));
    if (code || !large) return code ? code : enqueue(job, groups);
    code = device->driver->pool_alloc(device->pool, large, job->queue->stream,
                                      (void **)&teams->large_scratch);
    if (code) return code;
    weft_gpu_label(device, teams->large_scratch, "large scratch", large);
    code = enqueue(job, groups);
    const int freed = device->driver->pool_free(teams->large_scratch, job->queue->stream);
    return code ? code : freed;
}

static int enqueue_pattern(gpu_job *job) {
    if (job->request->kernel->is_team) return enqueue_teams(job);
    const weft_pattern pattern = job->request->kernel->pattern;
    return pattern == WEFT_PATTERN_FOR      ? enqueue_loop(job)
           : pattern == WEFT_PATTERN_REDUCE ? enqueue_reduction(job)
                                            : enqueue_scan(job);
}

static int enqueue_with_context(const gpu_job *plain) {
    char arguments[plain->entry.traits->bytes_with_context + 1];
    memset(arguments, 0, sizeof arguments);
    memcpy(arguments, plain->arguments, plain->entry.traits->argument_bytes);
    gpu_job job = *plain;
    job.arguments = arguments;
    const int code = weft_context_fill(job.queue, &job.entry, arguments);
    return code ? code : enqueue_pattern(&job);
}

static int enqueue_all(gpu_job *job) {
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

static int run_to_host(gpu_job *job) {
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

static weft_status place_values(gpu_job *job, bool *result_on_host) {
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

static void shape(gpu_job *job, int64_t count) {
    const weft_kernel *kernel = job->request->kernel;
    const uint32_t batch = (uint32_t)job->entry.traits->items;
    const weft_shape_hints hints = {.threads = (uint32_t)job->entry.traits->threads,
                                    .batch = batch,
                                    .least_items = kernel->pattern == WEFT_PATTERN_FOR ? 1 : batch,
                                    .resident_groups = job->entry.resident_groups};
    weft_shape(&job->parameters, kernel->rank, job->request->dim, count, hints);
    job->threads = hints.threads;
    job->shared_bytes = job->entry.traits->shared_bytes;
}

static weft_team_limits limits_of(const weft_device *device, const weft_entry *entry) {
    return (weft_team_limits){entry->most_threads, device->facts.wave_size,
                              device->facts.shared_bytes - WEFT_TEAM_HEADER - WEFT_TEAM_SLACK,
                              WEFT_MOST_LARGE_SCRATCH};
}

weft_status weft_gpu_team_limits(weft_device *device, const weft_kernel *kernel,
                                 weft_team_limits *limits) {
    weft_entry entry;
    const weft_status status = weft_entry_find(device, kernel, &entry);
    if (!status) *limits = limits_of(device, &entry);
    return status;
}

/* Few teams must be large to fill the GPU. Many do best small, and wait less for each other. */
static int usual_team_size(const weft_device *device, int64_t teams) {
    const int64_t each = teams / device->facts.processors;
    int size = each < 256 ? 128 : 64;
    while (size < WEFT_MOST_TEAM_THREADS && each < WEFT_MOST_TEAM_THREADS / size) size *= 2;
    return size;
}

static weft_status shape_teams(gpu_job *job, int64_t count) {
    const weft_device *device = job->queue->device;
    const weft_team_limits limits = limits_of(device, &job->entry);
    weft_gpu_teams *teams = &job->parameters.teams;
    const weft_status status = weft_settle_league((const weft_league *)job->request->dim, &limits,
                                                  usual_team_size(device, count), &teams->shape);
    if (status) return status;
    const int64_t fast = weft_level_bytes(&teams->shape, 0);
    teams->has_scratch = fast || weft_level_bytes(&teams->shape, 1);
    job->parameters.extent = job->parameters.tiles = (uint64_t)count;
    job->threads = (uint32_t)teams->shape.team_size;
    job->shared_bytes = (size_t)(WEFT_TEAM_HEADER + fast);
    return WEFT_OK;
}

weft_status weft_gpu_launch_kernel(weft_queue *queue, const weft_launch *launch, int64_t count) {
    gpu_job job = {.queue = queue,
                   .request = launch,
                   .arguments = launch->arguments,
                   .parameters.scratch = queue->scratch};
    bool result_on_host = false;
    weft_visit visit;
    weft_status status = weft_entry_find(queue->device, launch->kernel, &job.entry);
    if (!status && launch->kernel->is_team) status = shape_teams(&job, count);
    else if (!status) shape(&job, count);
    if (!status) status = place_values(&job, &result_on_host);
    if (!status) status = weft_device_enter(queue->device, &visit);
    if (status) return status;
    int code = result_on_host ? run_to_host(&job) : enqueue_all(&job);
    if (!code && weft_setting.sync) code = weft_queue_finish(queue);
    return weft_device_leave(&visit, code, "launching");
}
