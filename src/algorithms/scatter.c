/* Checks a scatter, and on the CPU chooses between copies and atomics. A GPU's launch does that. */
#include "algorithms/arrays.h"
#include "algorithms/copies.h"
#include "base/arithmetic.h"
#include "core/launch.h"

#include <omp.h>
#include <string.h>
#include <weft/scatter.h>

enum { ELEMENTS_PER_ATOMIC = 8 }; /* that a CPU zeroes and joins in the time of one */

/* The first thread adds to the array itself, and each of the others zeroes a copy if it runs. */
typedef struct weft_scatter_threads {
    int level; /* of OpenMP regions around the launch */
    weft_copies copies;
} weft_scatter_threads;

weft_bins weft_cpu_bins(const weft_scatter_plan *plan) {
    const weft_copies *c = &plan->threads->copies;
    const bool is_alone = omp_get_level() == plan->threads->level;
    const int copy = is_alone || !c->rows ? -1 : omp_get_thread_num() - 1;
    if (copy < 0) return (weft_bins){plan->array, plan->length, !is_alone && !c->rows};
    char *row = c->rows + copy * c->pitch;
    if (!c->is_used[copy]) {
        memset(row, 0, (size_t)c->pitch);
        c->is_used[copy] = true;
    }
    return (weft_bins){row, plan->length, false};
}

static weft_status scatter_on_cpu(const weft_launch *launch, weft_scatter_plan *plan, int threads,
                                  int64_t count, weft_row_joiner *join_rows) {
    weft_scatter_threads own = {
        omp_get_level(),
        weft_copies_of(plan->array, plan->length, launch->kernel->value_size, join_rows)};
    weft_copies *c = &own.copies;
    bool is_used[threads];
    c->count = threads - 1;
    c->is_used = memset(is_used, false, sizeof is_used);
    const bool copies_pay = threads > 1 && c->length / ELEMENTS_PER_ATOMIC <= count / threads &&
                            (c->count == 1 || c->pitch <= WEFT_MOST_COPIED_BYTES / c->count);
    weft_status status = copies_pay ? weft_copies_allocate(launch->policy, c) : WEFT_OK;
    plan->threads = &own;
    if (!status) status = weft_dispatch(launch);
    plan->threads = NULL;
    if (!status && memchr(is_used, true, sizeof is_used))
        status = weft_copies_join(launch->policy, c);
    return weft_free_after(status, c->rows);
}

weft_status weft_dispatch_scatter(const weft_launch *request, weft_scatter_plan *plan,
                                  weft_row_joiner *join_rows) {
    weft_launch launch = *request;
    weft_site site;
    int64_t count = 0;
    weft_status status = weft_site_for(&launch.policy, &site);
    if (!status) status = weft_count_indices(launch.dim, launch.kernel->rank, &count);
    if (!status)
        status = weft_check_array(site, "the array", plan->array, plan->length,
                                  launch.kernel->value_size);
    if (status) return weft_refuse_to(status, "launch", launch.kernel);
    return site.queue ? weft_dispatch(&launch)
                      : scatter_on_cpu(&launch, plan, weft_threads_at(site), count, join_rows);
}
