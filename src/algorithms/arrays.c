#include "algorithms/arrays.h"
#include "backend/cpu/cpu.h"
#include "base/error.h"
#include "core/transfer.h"

#include <inttypes.h>

weft_status weft_site_for(weft_policy *policy, weft_site *site) {
    if (weft_cpu_in_kernel) *policy = weft_seq;
    return weft_resolve(policy, site);
}

weft_status weft_place_array(const char *role, const void *array, int64_t count, size_t size,
                             weft_place *place) {
    int64_t bytes;
    if (count < 0 || __builtin_mul_overflow(count, size, &bytes))
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "%s cannot have %" PRId64 " elements; check how that is computed", role,
                         count);
    *place = (weft_place){.space = WEFT_HOST, .backend = WEFT_SEQ};
    const weft_status status = bytes ? weft_locate_range(array, (size_t)bytes, place) : WEFT_OK;
    if (status) weft_error_prepend("with %" PRId64 " elements in %s, ", count, role);
    return status;
}

weft_status weft_check_array(weft_site site, const char *role, const void *array, int64_t count,
                             size_t size) {
    weft_place place;
    const weft_status status = weft_place_array(role, array, count, size, &place);
    if (status || count == 0 || weft_site_reaches(site, place)) return status;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "the policy's kernels cannot reach the memory of %s; allocate it with "
                     "weft_alloc on that policy",
                     role);
}

weft_status weft_refuse_to(weft_status status, const char *verb, const weft_kernel *kernel) {
    if (status == WEFT_DEVICE_FAULT) return weft_report(status);
    if (kernel)
        weft_error_prepend("cannot %s \"%s\" (%s:%d): ", verb, kernel->name, kernel->file,
                           kernel->line);
    else weft_error_prepend("cannot %s: ", verb);
    return weft_report(status);
}

weft_status weft_free_after(weft_status status, void *temporary) {
    const weft_status freed = weft_free(temporary);
    return status ? status : freed;
}
