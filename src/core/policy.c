#include "backend/cpu/cpu.h"
#include "base/error.h"
#include "base/settings.h"
#include "core/pool.h"
#include "core/site.h"

#include <stdatomic.h>

/* Chosen once, since memory from weft_par must suit its later launches. */
static _Atomic weft_backend best_backend = WEFT_PAR;

static weft_backend choose_backend(void) {
    weft_backend chosen = WEFT_PAR, found = weft_setting.backend;
    if (found == WEFT_PAR) found = weft_gpu_is_best() ? WEFT_CUDA : WEFT_OPENMP;
    return atomic_compare_exchange_strong(&best_backend, &chosen, found) ? found : chosen;
}

weft_status weft_resolve(const weft_policy *policy, weft_site *site) {
    weft_status status = weft_settings_load();
    if (status) return status;
    *site = (weft_site){policy->backend, NULL};
    if (site->backend == WEFT_PAR)
        site->backend = atomic_load_explicit(&best_backend, memory_order_relaxed);
    if (site->backend == WEFT_PAR) site->backend = choose_backend();

    if (site->backend >= WEFT_CUDA && site->backend <= WEFT_SIM) {
        status = weft_gpu_queue_of(site->backend, policy, &site->queue);
        if (status == WEFT_UNAVAILABLE)
            weft_error_prepend("the %s back end is unavailable: ",
                               weft_backend_name(site->backend));
        return status;
    }
    if (site->backend > WEFT_SIM || policy->queue)
        return weft_fail(
            WEFT_BAD_ARGUMENT,
            "the policy is not valid; start from weft_par or another of the constants");
    if (policy->has_device && policy->device != 0)
        return weft_fail(
            WEFT_UNAVAILABLE,
            "the %s back end has only device 0, not %d; ask weft_describe for the count",
            weft_backend_name(site->backend), policy->device);
    return WEFT_OK;
}

bool weft_site_reaches(weft_site site, weft_place place) {
    return site.queue ? weft_gpu_reaches(weft_gpu_device_of(site.queue), place)
                      : place.space != WEFT_DEVICE;
}

int weft_threads_at(weft_site site) { return site.backend == WEFT_OPENMP ? weft_cpu_threads() : 1; }

weft_status weft_fence(weft_policy policy) {
    if (weft_cpu_in_kernel) return WEFT_OK;
    weft_site site;
    const weft_status status = weft_resolve(&policy, &site);
    return weft_report(status || !site.queue ? status : weft_gpu_wait(site.queue));
}

weft_status weft_fence_all(void) { return weft_report(weft_gpu_wait_all(WEFT_WAIT_FOR_RESULTS)); }

/* For the calls that write an answer through a pointer. */
static weft_status resolve_for(const void *answer, const weft_policy *policy, weft_site *site) {
    if (!answer)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "the pointer for the answer is NULL; pass a variable's address");
    return weft_resolve(policy, site);
}

static weft_status make_queue(weft_policy policy, void *const *stream, weft_policy *queue) {
    weft_site site;
    weft_status status = resolve_for(queue, &policy, &site);
    if (status) return status;
    if (!site.queue && stream && *stream)
        return weft_fail(
            WEFT_BAD_ARGUMENT,
            "the %s back end cannot run on a GPU stream; wrap it with weft_cuda or weft_hip",
            weft_backend_name(site.backend));
    if (site.queue)
        status = weft_gpu_queue_create(weft_gpu_device_of(site.queue), stream, &policy.queue);
    policy.backend = (uint8_t)site.backend;
    if (!status) *queue = policy;
    return status;
}

weft_status weft_queue_create(weft_policy policy, weft_policy *queue) {
    return weft_report(make_queue(policy, NULL, queue));
}

weft_status weft_queue_wrap(weft_policy policy, void *stream, weft_policy *queue) {
    return weft_report(make_queue(policy, &stream, queue));
}

weft_status weft_queue_destroy(weft_policy queue) {
    weft_site site;
    const weft_status status = weft_resolve(&queue, &site);
    if (status || !site.queue) return weft_report(status);
    if (queue.queue) return weft_report(weft_gpu_queue_destroy(site.queue));
    return weft_report(weft_fail(WEFT_BAD_ARGUMENT,
                                 "a default queue cannot be destroyed; pass the policy "
                                 "that weft_queue_create or weft_queue_wrap gave"));
}

weft_status weft_queue_stream(weft_policy policy, void **stream) {
    weft_site site;
    const weft_status status = resolve_for(stream, &policy, &site);
    if (!status) *stream = site.queue ? weft_gpu_stream_of(site.queue) : NULL;
    return weft_report(status);
}

weft_status weft_describe(weft_policy policy, weft_description *description) {
    weft_site site;
    const weft_status status = resolve_for(description, &policy, &site);
    if (status) return weft_report(status);
    *description = (weft_description){.backend = site.backend,
                                      .backend_name = weft_backend_name(site.backend)};
    if (site.queue) weft_gpu_describe(weft_gpu_device_of(site.queue), description);
    else weft_cpu_describe(description);
    return WEFT_OK;
}

const char *weft_why_unavailable(weft_policy policy) {
    weft_site site;
    return weft_resolve(&policy, &site) ? weft_error_text() : NULL;
}

weft_status weft_finalize(void) {
    const weft_status status = weft_pool_trim();
    if (status) return weft_report(status);
    weft_gpu_close_unused();
    best_backend = WEFT_PAR;
    weft_settings_forget();
    return WEFT_OK;
}
