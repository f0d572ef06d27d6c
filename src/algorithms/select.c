#include "algorithms/arrays.h"
#include "base/arithmetic.h"
#include "base/error.h"

#include <weft/select.h>

static weft_status check(weft_site site, const weft_selection *plan, int64_t count, size_t size,
                         const int64_t *kept) {
    weft_status status = weft_check_array(site, "the input", plan->from, count, size);
    if (!status) status = weft_check_array(site, "the output", plan->to, plan->capacity, size);
    if (status) return status;
    if (!kept)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "the pointer for the count is NULL; pass a variable's address");
    const int64_t stored = weft_min(plan->capacity, count);
    if (plan->to == plan->from ||
        !weft_overlap(plan->to, (size_t)stored * size, plan->from, (size_t)count * size))
        return WEFT_OK;
    return weft_fail(WEFT_BAD_ARGUMENT,
                     "the output overlaps the input; make it the same array, or another");
}

/*
 * The items that fail go behind those that pass, so a first pass counts these. Both passes must see
 * the input whole, so in place the second writes to a copy.
 */
static weft_status partition(const weft_launch *launch, weft_selection *plan) {
    enum { COPY_AT = WEFT_MAX_VALUE_ALIGN };
    void *const to = plan->to;
    const size_t copied = to == plan->from ? (size_t)plan->capacity * launch->kernel->item_size : 0;
    char *spare = weft_alloc_uninitialized(launch->policy, WEFT_DEVICE,
                                           "a partition's spare memory", COPY_AT + copied);
    if (!spare) return WEFT_OUT_OF_MEMORY;
    weft_launch counting = *launch;
    counting.result = spare;
    *plan = (weft_selection){NULL, 0, plan->from, NULL};
    weft_status status = weft_dispatch(&counting);
    *plan = (weft_selection){copied ? spare + COPY_AT : to, launch->dim->end, plan->from,
                             counting.result};
    if (!status) status = weft_dispatch(launch);
    if (!status) status = weft_copy(launch->policy, to, spare + COPY_AT, copied);
    return weft_free_after(status, spare);
}

weft_status weft_dispatch_selection(const weft_launch *request, weft_selection *plan,
                                    bool partitions) {
    weft_launch launch = *request;
    const int64_t count = launch.dim->end;
    if (partitions) plan->capacity = count;
    weft_site site;
    weft_status status = weft_site_for(&launch.policy, &site);
    if (!status) status = check(site, plan, count, launch.kernel->item_size, launch.result);
    if (status)
        return weft_refuse_to(status, partitions ? "partition by" : "select by", launch.kernel);
    return partitions ? partition(&launch, plan) : weft_dispatch(&launch);
}

/* The first item looks at itself, so that no branch parts the loads. */
#define DEFINE_UNIQUE(name, type)                               \
    WEFT_SELECTOR(name, (i), (type, x), (const type *, from)) { \
        return (i == 0) | (x != from[i - (i > 0)]);             \
    }
DEFINE_UNIQUE(unique_1_byte, uint8_t)
DEFINE_UNIQUE(unique_2_bytes, uint16_t)
DEFINE_UNIQUE(unique_4_bytes, uint32_t)
DEFINE_UNIQUE(unique_8_bytes, uint64_t)
DEFINE_UNIQUE(unique_floats, float)
DEFINE_UNIQUE(unique_doubles, double)

weft_status weft_unique_numbers(weft_policy policy, weft_key_type type, void *to, int64_t capacity,
                                const void *from, int64_t count, int64_t *kept) {
#define SELECT(selector) weft_select(policy, selector, to, capacity, from, count, kept, from)
    if (type.kind == WEFT_REAL)
        return type.size == 4 ? SELECT(unique_floats) : SELECT(unique_doubles);
    switch (type.size) {
    case 1: return SELECT(unique_1_byte);
    case 2: return SELECT(unique_2_bytes);
    case 4: return SELECT(unique_4_bytes);
    default: return SELECT(unique_8_bytes);
    }
}
