/* The one launch path. */
#include "core/launch.h"
#include "backend/cpu/cpu.h"
#include "base/error.h"
#include "base/registry.h"
#include "core/site.h"

#include <weft/team.h>

weft_status weft_count_indices(const weft_interval *dims, int rank, int64_t *count) {
    bool overflow = false;
    *count = 1;
    for (const weft_interval *dim = dims; dim < dims + rank; dim++) {
        int64_t extent;
        if (dim->end <= dim->begin) {
            *count = 0;
            return WEFT_OK;
        }
        overflow |= __builtin_sub_overflow(dim->end, dim->begin, &extent);
        overflow |= __builtin_mul_overflow(*count, extent, count);
    }
    if (!overflow) return WEFT_OK;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "its range has more than 2^63 - 1 indices; check the extents");
}

static weft_status check_host_can_reach(const char *role, const void *pointer) {
    weft_allocation allocation;
    if (!pointer || !weft_registry_find(pointer, &allocation) || allocation.space != WEFT_DEVICE)
        return WEFT_OK;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "its %s is in \"%s\" on a GPU, but it runs on the CPU; use a host variable",
                     role, allocation.label);
}

static weft_status run(const weft_launch *launch) {
    int64_t count;
    weft_status status = weft_count_indices(launch->dim, launch->kernel->rank, &count);
    if (status) return status;
    if (launch->kernel->pattern == WEFT_PATTERN_REDUCE && !launch->result)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "its result pointer is NULL; pass a variable's address");
    if (weft_cpu_in_kernel) return weft_cpu_launch(WEFT_HOT, launch, count);

    weft_site site;
    status = weft_resolve(&launch->policy, &site);
    if (status) return status;
    if (site.queue) return weft_gpu_launch_kernel(site.queue, launch, count);
    if (weft_gpu_is_started()) {
        status = check_host_can_reach("result", launch->result);
        if (!status) status = check_host_can_reach("start", launch->start);
    }
    return status ? status : weft_cpu_launch(site.backend, launch, count);
}

weft_status weft_dispatch(const weft_launch *launch) {
    const weft_status status = run(launch);
    /* A fault belongs to an earlier kernel, which its own message names. */
    if (status && status != WEFT_DEVICE_FAULT) {
        const weft_kernel *kernel = launch->kernel;
        weft_error_prepend("cannot launch \"%s\" (%s:%d): ",
                           launch->policy.label ? launch->policy.label : kernel->name, kernel->file,
                           kernel->line);
    }
    return weft_report(status);
}

weft_status weft_query_team_limits(weft_policy policy, const weft_kernel *kernel,
                                   weft_team_limits *limits) {
    weft_site site;
    weft_status status = weft_resolve(&policy, &site);
    if (!status && (!kernel->is_team || !limits))
        status = weft_fail(WEFT_BAD_ARGUMENT, "%s",
                           limits ? "it is not a team kernel" : "the pointer for them is NULL");
    if (!status && site.queue)
        status = weft_gpu_team_limits(weft_gpu_device_of(site.queue), kernel, limits);
    else if (!status) *limits = weft_cpu_team_limits;
    if (status && status != WEFT_DEVICE_FAULT)
        weft_error_prepend("cannot give the limits of \"%s\": ", kernel->name);
    return weft_report(status);
}
