#include "core/transfer.h"
#include "backend/cpu/cpu.h"
#include "base/arithmetic.h"
#include "base/error.h"

#include <string.h>
#include <weft/kernel.h>

enum { PIECE_BYTES = 64 << 10 };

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

static weft_status locate_within_bounds(const void *pointer, size_t bytes, weft_place *place) {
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
static weft_status wait_for_owner(weft_place place, int own_device) {
    if (place.space != WEFT_DEVICE || place.device == own_device) return WEFT_OK;
    weft_site owner;
    const weft_policy policy = weft_with_device(weft_cuda, place.device);
    const weft_status status = weft_resolve(&policy, &owner);
    return status ? status : weft_gpu_wait(owner.queue);
}

weft_status weft_mover_for(weft_policy policy, const void *to, const void *from, size_t bytes,
                           weft_mover *mover) {
    weft_place target, source;
    weft_site asked;
    weft_status status = weft_check_size(bytes);
    if (!status) status = weft_resolve(&policy, &asked);
    if (!status) status = locate_within_bounds(to, bytes, &target);
    if (!status) status = locate_within_bounds(from, bytes, &source);
    if (status) return status;

    const int asked_device =
        asked.queue ? weft_gpu_ordinal_of(weft_gpu_device_of(asked.queue)) : -1;
    const bool managed = target.space == WEFT_MANAGED || source.space == WEFT_MANAGED;
    int device = target.space == WEFT_DEVICE ? target.device : source.device;
    if (asked.queue && (source.device == asked_device || (device < 0 && managed)))
        device = asked_device;

    if (device >= 0 && weft_cpu_in_kernel)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "a kernel on the CPU cannot give a GPU work; do this outside the kernel");

    *mover =
        (weft_mover){policy, asked, target.device != asked_device || source.device != asked_device};
    if (device != asked_device) {
        mover->policy = device < 0 ? host_policy(asked) : weft_with_device(weft_cuda, device);
        if (asked.queue) status = weft_gpu_wait(asked.queue);
        if (!status) status = weft_resolve(&mover->policy, &mover->site);
    }
    if (!status) status = wait_for_owner(target, device);
    return status ? status : wait_for_owner(source, device);
}

static weft_status copy(weft_policy policy, void *to, const void *from, size_t bytes) {
    weft_mover mover;
    weft_status status = weft_mover_for(policy, to, from, bytes, &mover);
    if (status) return status;
    if (mover.site.queue) {
        status = weft_gpu_copy(mover.site.queue, to, from, bytes);
        return status || !mover.must_wait ? status : weft_gpu_wait(mover.site.queue);
    }
    if (weft_overlap(to, from, bytes)) memmove(to, from, bytes);
    else weft_host_copy(mover.site, to, from, bytes);
    return WEFT_OK;
}

weft_status weft_copy(weft_policy policy, void *to, const void *from, size_t bytes) {
    const weft_status status = bytes ? copy(policy, to, from, bytes) : WEFT_OK;
    if (status && status != WEFT_DEVICE_FAULT) weft_error_prepend("cannot copy %zu bytes: ", bytes);
    return weft_report(status);
}
