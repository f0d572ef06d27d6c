/* Allocating, freeing and locating memory. */
#include "backend/sim/memory.h"
#include "base/error.h"
#include "core/pool.h"
#include "core/transfer.h"

#include <inttypes.h>

static const char *label_or_default(const char *label) { return label ? label : "unlabelled"; }

static weft_status take_block(weft_policy policy, weft_site *site, weft_allocation *block) {
    if ((unsigned)block->space > WEFT_MANAGED)
        return weft_fail(WEFT_BAD_ARGUMENT,
                         "%d is not a memory space; use WEFT_DEVICE, WEFT_HOST, "
                         "WEFT_PINNED or WEFT_MANAGED",
                         block->space);
    weft_status status = weft_check_size(block->bytes);
    if (!status) status = weft_resolve(&policy, site);
    if (status) return status;
    if (!site->queue) block->space = WEFT_HOST;
    if (block->space != WEFT_HOST) block->device = weft_gpu_device_of(site->queue);
    status = weft_pool_take(block);
    if (status == WEFT_OUT_OF_MEMORY) weft_error_append("; free some, or make the problem smaller");
    return status;
}

/* On the host the threads zero it, so that each page lies near the thread that will use it. */
static weft_status zero_block(weft_site site, const weft_allocation *block) {
    if (block->space == WEFT_DEVICE) return weft_gpu_zero(block->device, block->base, block->bytes);
    weft_host_copy(site, block->base, NULL, block->bytes);
    return WEFT_OK;
}

/* Gives a block to the program, or back to the pool if something has failed. */
static void *hand_over(const weft_allocation *block, weft_status status) {
    if (!status) status = weft_registry_add(block);
    if (!status && block->device)
        weft_gpu_label(block->device, block->base, block->label, block->bytes);
    if (!status) return block->base;
    if (block->base) weft_pool_give(block);
    weft_error_prepend("cannot allocate %zu bytes for \"%s\": ", block->bytes, block->label);
    weft_report(status);
    return NULL;
}

static void *allocate(weft_policy policy, weft_space space, const char *label, size_t bytes,
                      bool zeroed) {
    weft_allocation block = {.bytes = bytes, .space = space, .label = label_or_default(label)};
    weft_site site;
    weft_status status = take_block(policy, &site, &block);
    if (status) block.base = NULL;
    else if (zeroed && bytes > 0) status = zero_block(site, &block);
    return hand_over(&block, status);
}

void *weft_sim_map(weft_policy policy, const char *label, int descriptor, size_t bytes) {
    weft_allocation block = {
        .bytes = bytes, .capacity = bytes, .space = WEFT_DEVICE, .label = label_or_default(label)};
    weft_site site;
    weft_status status = weft_resolve(&policy, &site);
    if (!status && site.backend != WEFT_SIM)
        status = weft_fail(WEFT_BAD_ARGUMENT, "only a simulated GPU can map a file; pass weft_sim");
    if (!status) {
        block.device = weft_gpu_device_of(site.queue);
        status = weft_sim_map_file(weft_gpu_ordinal_of(block.device), descriptor, bytes,
                                   (void **)&block.base);
    }
    return hand_over(&block, status);
}

void *weft_alloc(weft_policy policy, const char *label, size_t bytes) {
    return allocate(policy, WEFT_DEVICE, label, bytes, true);
}

void *weft_alloc_array(weft_policy policy, const char *label, int64_t count, size_t size) {
    size_t bytes;
    if (count >= 0 && !__builtin_mul_overflow(count, size, &bytes))
        return weft_alloc(policy, label, bytes);
    weft_report(weft_fail(
        WEFT_BAD_ARGUMENT,
        "cannot allocate %" PRId64 " elements of %zu bytes for \"%s\": %s; check the count", count,
        size, label_or_default(label), count < 0 ? "it is negative" : "the size overflows"));
    return NULL;
}

void *weft_alloc_in(weft_policy policy, weft_space space, const char *label, size_t bytes) {
    return allocate(policy, space, label, bytes, true);
}

void *weft_alloc_uninitialized(weft_policy policy, weft_space space, const char *label,
                               size_t bytes) {
    return allocate(policy, space, label, bytes, false);
}

weft_status weft_free(void *pointer) {
    if (!pointer) return WEFT_OK;
    weft_allocation block;
    weft_status status = weft_registry_remove(pointer, &block);
    if (!status) status = weft_pool_give(&block);
    if (status) weft_error_prepend("cannot free: ");
    return weft_report(status);
}

weft_status weft_trim(void) { return weft_report(weft_pool_trim()); }

weft_place weft_locate(const void *pointer) { return weft_gpu_locate(pointer); }

bool weft_can_reach(weft_policy policy, const void *pointer) {
    weft_site site;
    if (weft_report(weft_resolve(&policy, &site)) || !pointer) return false;
    return weft_site_reaches(site, weft_locate(pointer));
}
