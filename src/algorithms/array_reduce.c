/*
 * Chooses the copies that a reduction of an array works on, and joins them. They depend only on the
 * sizes and the device, so that the bits repeat.
 */
#include "algorithms/arrays.h"
#include "algorithms/copies.h"
#include "base/arithmetic.h"
#include "core/launch.h"

enum { MOST_CPU_COPIES = 64, SMALLEST_TEAM = 32, USUAL_TEAM = 128, ITEMS_PER_THREAD = 4 };
enum { TEAM_OVERHEAD = 4096 }; /* bytes of fast memory, besides its scratch */

static weft_status run_phase(const weft_array_launch *r, const weft_copies *c,
                             weft_array_phase phase, weft_league league) {
    weft_launch launch = r->launch;
    launch.dim = league.dim;
    r->plan->phase = phase;
    r->plan->copies = c->rows;
    r->plan->copy_count = c->count;
    r->plan->pitch = c->pitch;
    return weft_dispatch(&launch);
}

static weft_status reduce_on_cpu(const weft_array_launch *r, weft_site site, weft_copies *c) {
    const int64_t count = r->plan->count,
                  root = (int64_t)1 << (weft_log2(count | 1) + weft_log2(c->length | 1)) / 2;
    const int64_t most =
        site.backend == WEFT_SEQ
            ? 1
            : weft_min(MOST_CPU_COPIES, weft_min(root / 16, count / ITEMS_PER_THREAD));
    c->count = weft_max(1, weft_min(most, weft_max(2, WEFT_MOST_COPIED_BYTES / c->pitch)));
    weft_status status = weft_copies_allocate(r->launch.policy, c);
    if (!status) status = run_phase(r, c, WEFT_IN_COPIES, weft_league(c->count));
    if (!status) status = weft_copies_join(r->launch.policy, c);
    return weft_free_after(status, c->rows);
}

/* Counts the copies, and returns the league that fills them. */
static weft_league plan_for_gpu(const weft_array_launch *r, const weft_device_facts *facts,
                                const weft_team_limits *limits, weft_copies *c) {
    const int64_t unit = weft_max(4, (int64_t)r->alignment),
                  threads = weft_max(1, r->plan->count / ITEMS_PER_THREAD);
    /* An odd number of units, to spread the threads over the banks. */
    const int64_t pitch = (weft_ceil_div(c->length * (int64_t)c->size, unit) | 1) * unit;
    int64_t size = weft_min(USUAL_TEAM, limits->team_size);
    while (size > SMALLEST_TEAM && size * pitch > limits->scratch / 4) size /= 2;
    if (size * pitch > limits->scratch) {
        const int64_t most = weft_max(1, weft_min(threads, WEFT_MOST_COPIED_BYTES / c->pitch));
        size = weft_min(size, most);
        c->count = most / size * size;
        return weft_league(most / size, .team_size = size);
    }
    const int64_t resident = weft_min(facts->threads_per_processor / size,
                                      limits->scratch / (size * pitch + TEAM_OVERHEAD));
    r->plan->scratch_pitch = pitch;
    c->count = weft_min(weft_ceil_div(threads, size), facts->processors * weft_max(1, resident));
    return weft_league(c->count, .team_size = size, .scratch = size * pitch);
}

/* A result that the GPU does not hold goes by way of the first copy. */
static weft_status reduce_on_gpu(const weft_array_launch *r, const weft_device_facts *facts,
                                 const weft_team_limits *limits, weft_copies *c,
                                 bool holds_result) {
    const weft_league league = plan_for_gpu(r, facts, limits, c);
    const int64_t joiners = weft_min(limits->team_size, c->count > 256 ? 256 : SMALLEST_TEAM);
    weft_status status = weft_copies_allocate(r->launch.policy, c);
    if (!holds_result) r->plan->array = c->rows;
    if (!status)
        status = run_phase(r, c, league.scratch ? WEFT_IN_SCRATCH : WEFT_IN_COPIES, league);
    if (!status)
        status = run_phase(r, c, WEFT_JOIN_COPIES, weft_league(c->length, .team_size = joiners));
    if (!status && !holds_result)
        status = weft_copy(r->launch.policy, c->array, c->rows, (size_t)c->length * c->size);
    return weft_free_after(status, c->rows);
}

weft_status weft_dispatch_array(const weft_array_launch *request) {
    weft_array_launch r = *request;
    weft_array_plan *plan = r.plan;
    weft_site site;
    weft_place place = {.space = WEFT_HOST};
    weft_team_limits limits = {.team_size = 1};
    weft_status status = weft_site_for(&r.launch.policy, &site);
    if (!status) status = weft_count_indices(plan->dim, r.rank, &plan->count);
    if (!status)
        status = site.queue
                     ? weft_place_array("the array", plan->array, plan->length, r.size, &place)
                     : weft_check_array(site, "the array", plan->array, plan->length, r.size);
    if (!status && site.queue)
        status = weft_gpu_team_limits(weft_gpu_device_of(site.queue), r.launch.kernel, &limits);
    if (status) return weft_refuse_to(status, "launch", r.launch.kernel);
    weft_copies copies = weft_copies_of(plan->array, plan->length, r.size, r.join_rows);
    if (!site.queue) return reduce_on_cpu(&r, site, &copies);
    return reduce_on_gpu(&r, weft_gpu_facts_of(weft_gpu_device_of(site.queue)), &limits, &copies,
                         place.space == WEFT_DEVICE && weft_site_reaches(site, place));
}
