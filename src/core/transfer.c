#include "core/transfer.h"
#include "backend/cpu/cpu.h"
#include "base/arithmetic.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <weft/kernel.h>

enum { PIECE_BYTES = 64 << 10, STAGING_BYTES = 16 << 20 };

WEFT_HOST_FOR(copy_pieces, (piece), (char *, to), (const char *, from), (int64_t, bytes)) {
    const int64_t at = piece * PIECE_BYTES;
    const size_t length = (size_t)weft_min(PIECE_BYTES, bytes - at);
    if (from) memcpy(to + at, from + at, length);
    else memset(to + at, 0, length);
}

static weft_policy host_policy(weft_site site) {
    return (weft_policy){.backend = (uint8_t)(site.queue ? WEFT_OPENMP : site.backend)};
}

void weft_host_copy(weft_site site, void *to, const void *from, size_t bytes) {
    weft_for(host_policy(site), weft_range(weft_ceil_div((int64_t)bytes, PIECE_BYTES)), copy_pieces,
             to, from, (int64_t)bytes);
}

weft_status weft_check_size(size_t bytes) {
    if (bytes <= PTRDIFF_MAX) return WEFT_OK;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "the size has overflowed or is negative; check how it is computed");
}

weft_status weft_locate_range(const void *pointer, size_t bytes, weft_place *place) {
    if (!pointer) return weft_fail(WEFT_BAD_ARGUMENT, "a pointer is NULL; allocate it first");
    *place = weft_gpu_locate(pointer);
    if (!place->label) return WEFT_OK;
    const size_t offset = (size_t)((const char *)pointer - (const char *)place->base);
    if (offset <= place->bytes && bytes <= place->bytes - offset) return WEFT_OK;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "from byte %zu that passes the end of \"%s\" (%zu bytes); check the size",
                     offset, place->label, place->bytes);
}

/* Orders the work after the default queue of another GPU that holds some of the memory. */
static weft_status wait_for_owner(int holder, int own_device) {
    if (holder < 0 || holder == own_device) return WEFT_OK;
    weft_site owner;
    const weft_policy policy = weft_gpu_policy_of(holder);
    const weft_status status = weft_resolve(&policy, &owner);
    return status ? status : weft_gpu_wait(owner.queue);
}

weft_status weft_mover_between(weft_policy policy, weft_place target, weft_place source,
                               weft_mover *mover) {
    weft_site asked;
    weft_status status = weft_resolve(&policy, &asked);
    if (status) return status;

    const int asked_device = asked.queue ? weft_gpu_number_of(weft_gpu_device_of(asked.queue)) : -1;
    const int target_device = weft_gpu_holder_of(target),
              source_device = weft_gpu_holder_of(source);
    const bool managed = (target.space == WEFT_MANAGED && target.backend == asked.backend) ||
                         (source.space == WEFT_MANAGED && source.backend == asked.backend);
    int device = target_device >= 0 ? target_device : source_device;
    if (asked.queue && (source_device == asked_device || (device < 0 && managed)))
        device = asked_device;

    if (device >= 0 && weft_cpu_in_kernel)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "a kernel on the CPU cannot give a GPU work; do this outside the kernel");

    *mover =
        (weft_mover){policy, asked, target_device != asked_device || source_device != asked_device,
                     target_device >= 0 && source_device >= 0 && target.backend != source.backend};
    if (device != asked_device) {
        mover->policy = device < 0 ? host_policy(asked) : weft_gpu_policy_of(device);
        if (asked.queue) status = weft_gpu_wait(asked.queue);
        if (!status) status = weft_resolve(&mover->policy, &mover->site);
    }
    if (!status) status = wait_for_owner(target_device, device);
    return status ? status : wait_for_owner(source_device, device);
}

weft_status weft_mover_for(weft_policy policy, const void *to, const void *from, size_t bytes,
                           weft_mover *mover) {
    weft_place target, source;
    weft_status status = weft_check_size(bytes);
    if (!status) status = weft_locate_range(to, bytes, &target);
    if (!status) status = weft_locate_range(from, bytes, &source);
    return status ? status : weft_mover_between(policy, target, source, mover);
}

// NOLINTBEGIN(misc-no-recursion): a staged copy is two that are not
static weft_status copy(weft_policy policy, void *to, const void *from, size_t bytes);

/* No driver knows another's memory. */
static weft_status copy_through_host(weft_policy policy, char *to, const char *from, size_t bytes) {
    const size_t most = (size_t)weft_min((int64_t)bytes, STAGING_BYTES);
    void *staging = malloc(most);
    weft_status status =
        staging ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "the host is out of memory; free some");
    for (size_t done = 0; done < bytes && !status; done += most) {
        const size_t piece = (size_t)weft_min((int64_t)(bytes - done), (int64_t)most);
        status = copy(policy, staging, from + done, piece);
        if (!status) status = copy(policy, to + done, staging, piece);
    }
    free(staging);
    return status;
}

static weft_status copy(weft_policy policy, void *to, const void *from, size_t bytes) {
    weft_mover mover;
    weft_status status = weft_mover_for(policy, to, from, bytes, &mover);
    if (status) return status;
    if (mover.spans_vendors) return copy_through_host(policy, to, from, bytes);
    if (mover.site.queue) {
        status = weft_gpu_copy(mover.site.queue, to, from, bytes);
        return status || !mover.must_wait ? status : weft_gpu_wait(mover.site.queue);
    }
    if (weft_overlap(to, bytes, from, bytes)) memmove(to, from, bytes);
    else weft_host_copy(mover.site, to, from, bytes);
    return WEFT_OK;
}
// NOLINTEND(misc-no-recursion)

weft_status weft_copy(weft_policy policy, void *to, const void *from, size_t bytes) {
    const weft_status status = bytes ? copy(policy, to, from, bytes) : WEFT_OK;
    if (status && status != WEFT_DEVICE_FAULT) weft_error_prepend("cannot copy %zu bytes: ", bytes);
    return weft_report(status);
}
