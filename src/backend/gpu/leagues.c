/* Fits a league to a GPU, and queues its teams. */
#include "backend/gpu/job.h"
#include "base/arithmetic.h"
#include "base/league.h"

enum {
    MOST_GATHERED = 32,                   /* groups' results, by each thread of a team */
    TEAM_THREADS_PER_PROCESSOR = 1 << 15, /* starting more costs more than it balances */
};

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

weft_status weft_league_shape(weft_gpu_job *job, int64_t count) {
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

/* A group runs several teams if they are very many, or have partial results or large scratch. */
static int count_team_groups(const weft_gpu_job *job, int64_t *groups) {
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
                                      : resident * WEFT_REDUCTION_ROUNDS);
    if (kernel->pattern == WEFT_PATTERN_REDUCE)
        *groups = weft_min(
            *groups, weft_min(weft_cell_capacity(kernel), (int64_t)job->threads * MOST_GATHERED));
    *groups = weft_max(1, *groups);
    return code;
}

int weft_league_enqueue(weft_gpu_job *job) {
    const weft_device *device = job->queue->device;
    weft_gpu_teams *teams = &job->parameters.teams;
    int64_t groups;
    int code = count_team_groups(job, &groups);
    const size_t large = (size_t)(groups * weft_level_bytes(&teams->shape, 1));
    if (code || !large) return code ? code : weft_job_enqueue(job, groups);
    code = device->driver->pool_alloc(device->pool, large, job->queue->stream,
                                      (void **)&teams->large_scratch);
    if (code) return code;
    weft_gpu_label(device, teams->large_scratch, "large scratch", large);
    code = weft_job_enqueue(job, groups);
    const int freed = device->driver->pool_free(teams->large_scratch, job->queue->stream);
    return code ? code : freed;
}
