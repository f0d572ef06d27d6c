/* Chooses the copies that a scatter or a reduction of an array works on, and joins them. */
#include "algorithms/arrays.h"
#include "base/arithmetic.h"
#include "base/error.h"
#include "core/launch.h"

#include <omp.h>
#include <string.h>
#include <weft/scatter.h>

enum {
    CACHE_LINE = 64,
    JOINED_BYTES = 16 << 10, /* by one item of the CPU's join */
    CPU_BLOCKS = 64,
    LONGEST_BLOCK = 1 << 14,
    ELEMENTS_PER_ATOMIC = 8, /* that a CPU zeroes and joins in the time of one */
    MOST_COPIED_BYTES = 256 << 20,
    SMALLEST_TEAM = 32,
    USUAL_TEAM = 128,
    ITEMS_PER_THREAD = 4,
};

/* The thread that launches a scatter adds to the array itself. */
typedef struct weft_thread_copies {
    int level; /* of OpenMP regions around that thread */
    bool *is_used;
} weft_thread_copies;

static int64_t round_up(int64_t n, int64_t unit) { return weft_ceil_div(n, unit) * unit; }
static int64_t bytes_of(const weft_array_launch *r) { return r->plan->length * (int64_t)r->size; }

static weft_status run_phase(const weft_array_launch *r, weft_array_phase phase,
                             weft_league league) {
    weft_launch launch = r->launch;
    launch.dim = league.dim;
    r->plan->phase = phase;
    return weft_dispatch(&launch);
}

static void *allocate_copies(const weft_array_launch *r, int64_t bytes) {
    return weft_alloc_uninitialized(r->launch.policy, WEFT_DEVICE, "private copies of an array",
                                    (size_t)bytes);
}

weft_bins weft_cpu_bins(const weft_array_plan *plan) {
    const weft_thread_copies *own = plan->by_thread;
    const bool is_alone = omp_get_level() == own->level;
    const int copy = is_alone ? -1 : omp_get_thread_num() - 1;
    if (plan->phase == WEFT_IN_PLACE || copy < 0)
        return (weft_bins){plan->array, plan->length, !is_alone && plan->phase == WEFT_IN_PLACE};
    char *bins = plan->copies + copy * plan->pitch;
    if (!own->is_used[copy]) {
        memset(bins, 0, (size_t)plan->pitch);
        own->is_used[copy] = true;
    }
    return (weft_bins){bins, plan->length, false};
}

/* A reduction's first copy replaces the array. */
WEFT_HOST_FOR(join_copies, (piece), (const weft_array_launch *, r), (int64_t, width)) {
    const weft_array_plan *plan = r->plan;
    const int64_t length = weft_min(width, plan->length - piece * width),
                  start = piece * width * (int64_t)r->size;
    for (int64_t copy = 0; copy < plan->copy_count; copy++) {
        const char *row = plan->copies + copy * plan->pitch + start;
        if (!r->scatters && copy == 0) memcpy(plan->array + start, row, (size_t)length * r->size);
        else if (!r->scatters || plan->by_thread->is_used[copy])
            r->join_rows(plan->array + start, row, length);
    }
}

static weft_status run_in_cpu_copies(const weft_array_launch *r, int64_t teams) {
    weft_array_plan *plan = r->plan;
    plan->copies = allocate_copies(r, plan->copy_count * plan->pitch);
    if (!plan->copies) return WEFT_OUT_OF_MEMORY;
    const int64_t width = JOINED_BYTES / (int64_t)r->size;
    weft_status status = run_phase(r, WEFT_IN_COPIES, weft_league(teams));
    if (!status)
        status = weft_for(r->launch.policy, weft_range(weft_ceil_div(plan->length, width)),
                          join_copies, r, width);
    return weft_free_after(status, plan->copies);
}

static weft_status scatter_on_cpu(const weft_array_launch *r, weft_site site) {
    weft_array_plan *plan = r->plan;
    const int threads = weft_threads_at(site);
    bool is_used[threads];
    memset(is_used, false, sizeof is_used);
    plan->by_thread = &(weft_thread_copies){omp_get_level(), is_used};
    plan->block = weft_min(LONGEST_BLOCK, weft_ceil_div(plan->count, 4 * (int64_t)threads));
    plan->copy_count = threads - 1;
    const int64_t teams = weft_ceil_div(plan->count, plan->block);
    const bool copies_pay =
        threads > 1 && plan->length / ELEMENTS_PER_ATOMIC <= plan->count / threads &&
        plan->pitch <= weft_max(plan->pitch, MOST_COPIED_BYTES / plan->copy_count);
    return copies_pay ? run_in_cpu_copies(r, teams)
                      : run_phase(r, WEFT_IN_PLACE, weft_league(teams));
}

/* The copies must not depend on the threads, or the bits would. */
static weft_status reduce_on_cpu(const weft_array_launch *r, weft_site site) {
    weft_array_plan *plan = r->plan;
    const int64_t root = (int64_t)1 << weft_log2(plan->count | 1) / 2,
                  most = site.backend == WEFT_SEQ ? 1 : weft_min(CPU_BLOCKS, root / 4);
    plan->copy_count = weft_max(1, weft_min(most, weft_max(2, MOST_COPIED_BYTES / plan->pitch)));
    plan->block = weft_ceil_div(plan->count, plan->copy_count);
    return run_in_cpu_copies(r, plan->copy_count);
}

static int64_t teams_that_fit(const weft_device_facts *facts, const weft_team_limits *limits,
                              int64_t team_size, int64_t scratch) {
    const int64_t each = weft_min(facts->threads_per_processor / team_size,
                                  limits->scratch / (scratch + WEFT_MAX_VALUE_BYTES * 2));
    return facts->processors * weft_max(1, each);
}

/* Small teams collide least, so they grow only as their copies crowd the processor. */
static weft_status scatter_on_gpu(const weft_array_launch *r, const weft_device_facts *facts,
                                  const weft_team_limits *limits) {
    const weft_array_plan *plan = r->plan;
    const int64_t bytes = bytes_of(r),
                  full = (int64_t)facts->processors * facts->threads_per_processor;
    int64_t size = weft_min(USUAL_TEAM, limits->team_size);
    while (2 * size <= limits->team_size &&
           size * teams_that_fit(facts, limits, size, bytes) < full)
        size *= 2;
    const int64_t wanted = weft_ceil_div(plan->count, size * ITEMS_PER_THREAD),
                  repaid = plan->count / (2 * weft_max(1, plan->length));
    if (bytes > limits->scratch || repaid < weft_min(wanted, facts->processors))
        return run_phase(r, WEFT_IN_PLACE,
                         weft_league(weft_ceil_div(plan->count, USUAL_TEAM),
                                     .team_size = weft_min(size, USUAL_TEAM)));
    const int64_t teams =
        weft_min(weft_min(wanted, repaid), teams_that_fit(facts, limits, size, bytes));
    return run_phase(r, WEFT_IN_SCRATCH, weft_league(teams, .team_size = size, .scratch = bytes));
}

/* Sets the copies, and returns the league that fills them. */
static weft_league plan_gpu_reduction(const weft_array_launch *r, const weft_device_facts *facts,
                                      const weft_team_limits *limits) {
    weft_array_plan *plan = r->plan;
    const int64_t unit = weft_max(4, (int64_t)r->alignment),
                  pitch =
                      (weft_ceil_div(bytes_of(r), unit) | 1) * unit; /* to spread over the banks */
    int64_t size = weft_min(USUAL_TEAM, limits->team_size);
    while (size > SMALLEST_TEAM && size * pitch > limits->scratch / 4) size /= 2;
    const int64_t threads = weft_max(1, plan->count / ITEMS_PER_THREAD);
    if (size * pitch <= limits->scratch) {
        plan->scratch_pitch = pitch;
        plan->copy_count = weft_min(weft_ceil_div(threads, size),
                                    teams_that_fit(facts, limits, size, size * pitch));
        return weft_league(plan->copy_count, .team_size = size, .scratch = size * pitch);
    }
    const int64_t copies = weft_max(1, weft_min(threads, MOST_COPIED_BYTES / plan->pitch));
    size = weft_min(size, copies);
    plan->copy_count = copies / size * size;
    return weft_league(copies / size, .team_size = size);
}

static weft_status reduce_on_gpu(const weft_array_launch *r, const weft_device_facts *facts,
                                 const weft_team_limits *limits, bool is_reached) {
    weft_array_plan *plan = r->plan;
    char *const result = plan->array;
    const weft_league league = plan_gpu_reduction(r, facts, limits);
    plan->copies = allocate_copies(r, plan->copy_count * plan->pitch);
    if (!plan->copies) return WEFT_OUT_OF_MEMORY;
    if (!is_reached) plan->array = plan->copies; /* each column is read before it is written */
    const int64_t joiners =
        weft_min(limits->team_size, plan->copy_count > 256 ? 256 : SMALLEST_TEAM);
    weft_status status =
        run_phase(r, plan->scratch_pitch ? WEFT_IN_SCRATCH : WEFT_IN_COPIES, league);
    if (!status)
        status = run_phase(r, WEFT_JOIN_COPIES, weft_league(plan->length, .team_size = joiners));
    if (!status && !is_reached)
        status = weft_copy(r->launch.policy, result, plan->copies, (size_t)bytes_of(r));
    return weft_free_after(status, plan->copies);
}

static weft_status check(weft_array_launch *r, weft_site *site, weft_place *place,
                         weft_team_limits *limits) {
    weft_array_plan *plan = r->plan;
    weft_status status = weft_site_for(&r->launch.policy, site);
    if (!status) status = weft_count_indices(plan->dim, r->rank, &plan->count);
    if (!status && (r->scatters || !site->queue))
        status = weft_check_array(*site, "the array", plan->array, plan->length, r->size);
    else if (!status)
        status = weft_place_array("the array", plan->array, plan->length, r->size, place);
    if (status || !site->queue) return status;
    return weft_gpu_team_limits(weft_gpu_device_of(site->queue), r->launch.kernel, limits);
}

weft_status weft_dispatch_array(const weft_array_launch *request) {
    weft_array_launch r = *request;
    weft_site site;
    weft_place place = {.space = WEFT_HOST};
    weft_team_limits limits = {.team_size = 1};
    const weft_status status = check(&r, &site, &place, &limits);
    if (status) return weft_refuse_to(status, "launch", r.launch.kernel);
    if (r.scatters && r.plan->count == 0) return WEFT_OK;
    r.plan->pitch = round_up(weft_max(1, bytes_of(&r)), CACHE_LINE);
    if (!site.queue) return (r.scatters ? scatter_on_cpu : reduce_on_cpu)(&r, site);
    const weft_device_facts *facts = weft_gpu_facts_of(weft_gpu_device_of(site.queue));
    if (r.scatters) return scatter_on_gpu(&r, facts, &limits);
    return reduce_on_gpu(&r, facts, &limits,
                         place.space == WEFT_DEVICE && weft_site_reaches(site, place));
}
