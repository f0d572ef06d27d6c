/* What simulated code calls before each access, and the reports of those that fail. */
#include "backend/sim/grid.h"
#include "backend/sim/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { NULL_PAGE_BYTES = 64 << 10 };

typedef struct {
    const char *pointer;
    size_t bytes;
    uint32_t manner;
    const char *place;
} access;

static const char *verb_of(access a) { return a.manner & WEFT_SIM_WRITES ? "wrote" : "read"; }
static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static __attribute__((cold)) void fail(access a, const char *where) {
    weft_sim_fail(a.place, "%s %zu byte%s %s", verb_of(a), a.bytes, plural(a.bytes), where);
}

static bool lies_in(access a, const void *start, size_t bytes) {
    const size_t offset = (uintptr_t)a.pointer - (uintptr_t)start;
    return offset <= bytes && a.bytes <= bytes - offset;
}

static __attribute__((cold, noinline)) void fail_outside(access a, const char *what,
                                                         ptrdiff_t offset, size_t bytes) {
    weft_sim_fail(
        a.place, "%s %zu byte%s %s of %s (%zu byte%s)\nThe access begins at its byte %td.",
        verb_of(a), a.bytes, plural(a.bytes), offset < 0 ? "before the start" : "past the end",
        what, bytes, plural(bytes), offset);
}

static void fail_in_block(access a, const weft_sim_block *block, int device) {
    char text[WEFT_SHORT_LABEL_BYTES + 64];
    if (!block->content) {
        snprintf(text, sizeof text, "of \"%s\", which has been freed", block->label);
    } else if (block->space == WEFT_DEVICE && block->device != device) {
        snprintf(text, sizeof text, "of \"%s\", which is on another GPU", block->label);
    } else {
        snprintf(text, sizeof text, "\"%s\"", block->label);
        fail_outside(a, text, a.pointer - block->address, block->bytes);
    }
    fail(a, text);
}

static void fail_on_host(access a) {
    char text[WEFT_SHORT_LABEL_BYTES + 64];
    weft_allocation own;
    if ((uintptr_t)a.pointer < NULL_PAGE_BYTES)
        snprintf(text, sizeof text, "through a NULL pointer");
    else if (weft_registry_find(a.pointer, &own))
        snprintf(text, sizeof text, "of \"%.*s\", which is not this GPU's memory",
                 WEFT_SHORT_LABEL_BYTES, own.label);
    else
        snprintf(text, sizeof text, "at %p, which is host memory, as from malloc, or none",
                 (const void *)a.pointer);
    fail(a, text);
}

static int compare_with_constant(const void *pointer, const void *element) {
    const weft_sim_constant *constant = element;
    const uintptr_t start = (uintptr_t)constant->start;
    return (uintptr_t)pointer < start ? -1 : (uintptr_t)pointer - start >= constant->bytes;
}

static const weft_sim_constant *constant_at(const weft_sim_kernel *kernel, const void *pointer) {
    return bsearch(pointer, kernel->constants, kernel->constant_count, sizeof *kernel->constants,
                   compare_with_constant);
}

/* The memory that a thread has without allocating it. */
static void check_own_memory(access a, const void *base) {
    const weft_sim_group_state *group = weft_sim_running->group;
    const weft_sim_grid *grid = group->grid;
    if (weft_sim_is_on_stack(a.pointer) || lies_in(a, group->shared, grid->shared_bytes)) return;
    if (lies_in(a, grid->parameters[0], (size_t)(grid->parameters_end - grid->parameters[0])))
        return;
    if (lies_in((access){.pointer = base}, group->shared, grid->shared_bytes))
        fail_outside(a, "its group's shared memory", a.pointer - group->shared, grid->shared_bytes);
    const weft_sim_constant *constant = a.pointer ? constant_at(grid->kernel, a.pointer) : NULL;
    if (!constant && base) constant = constant_at(grid->kernel, base);
    if (constant)
        weft_sim_check_bounds(a.pointer - (const char *)constant->start, a.bytes,
                              a.manner | WEFT_SIM_CONSTANT, constant->bytes, a.place);
    else fail_on_host(a);
}

/* For an index so wild that it leaves the slot, the pointer that it was added to names the block.
 */
static const weft_sim_block *intended_block(access a, const void *base) {
    const weft_sim_block *hit = weft_sim_block_near(a.pointer), *meant = weft_sim_block_near(base);
    if (hit && weft_sim_content(hit, a.pointer, a.bytes)) return hit;
    return meant && lies_in((access){.pointer = base}, meant->address, meant->bytes) ? meant : hit;
}

static __attribute__((noinline)) void *check_in_full(void *pointer, size_t bytes, uint32_t manner,
                                                     const void *base, const char *place) {
    const access a = {pointer, bytes, manner, place};
    if (bytes == 0) return pointer;
    if (manner & WEFT_SIM_YIELDS)
        (manner & WEFT_SIM_WRITES ? weft_sim_sometimes_yield : weft_sim_yield)();
    const weft_sim_block *block = intended_block(a, base);
    void *content = block ? weft_sim_content(block, pointer, bytes) : pointer;
    const int device = weft_sim_running->group->device;
    if (!block) check_own_memory(a, base);
    else if (!content || (block->space == WEFT_DEVICE && block->device != device))
        fail_in_block(a, block, device);
    const uint32_t alignment = manner / WEFT_SIM_ALIGNED;
    if ((uintptr_t)pointer & (alignment - 1))
        weft_sim_fail(place, "%s %zu byte%s at %p%s%s%s, which is not aligned to %u", verb_of(a),
                      bytes, plural(bytes), pointer, block ? " in \"" : "",
                      block ? block->label : "", block ? "\"" : "", alignment);
    return content;
}

/* Nearly all accesses are plain, and within the block or the shared memory that they mean. */
void *weft_sim_access(void *pointer, size_t bytes, uint32_t manner, const void *base,
                      const char *place) {
    const weft_sim_group_state *group = weft_sim_running->group;
    const weft_sim_block *block = weft_sim_block_near(base);
    char *content = NULL;
    if (block && block->device == group->device) content = weft_sim_content(block, pointer, bytes);
    else if (lies_in((access){.pointer = pointer, .bytes = bytes}, group->shared,
                     group->grid->shared_bytes))
        content = pointer;
    const bool is_plain =
        !(manner & WEFT_SIM_YIELDS) && !((uintptr_t)pointer & (manner / WEFT_SIM_ALIGNED - 1));
    return content && is_plain ? content : check_in_full(pointer, bytes, manner, base, place);
}

void weft_sim_check_bounds(int64_t offset, size_t bytes, uint32_t manner, size_t object_bytes,
                           const char *place) {
    const access a = {NULL, bytes, manner, place};
    const char *object = manner & WEFT_SIM_CONSTANT   ? "a constant"
                         : manner & WEFT_SIM_CAPTURED ? "a captured variable"
                                                      : "a local variable";
    if (bytes == 0) return;
    if (bytes > object_bytes || (uint64_t)offset > object_bytes - bytes)
        fail_outside(a, object, offset, object_bytes);
    if (manner & WEFT_SIM_CONSTANT && manner & WEFT_SIM_WRITES) fail(a, "of a constant");
}

void weft_sim_check_division(uint32_t is_by_zero, uint32_t overflows, const char *place) {
    if (is_by_zero || overflows)
        weft_sim_fail(place, "divided %s",
                      is_by_zero ? "an integer by zero" : "the lowest integer by -1");
}

void weft_sim_trap(const char *place) { weft_sim_fail(place, "aborted"); }
