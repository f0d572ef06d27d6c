/* For functions that are not inlined into their kernel, and so cannot see its parameters. */
#include "launch.h"
#include "output.h"
#include "primitives.h"

/* Every thread stores the same values, so none needs to wait for another. */
void weft_gpu_share_context(const void *context) {
    weft_shared_header *header = weft_gpu_shared();
    header->context = context;
    header->stack_start = weft_gpu_stack_depth();
}

const void *weft_gpu_shared_context(void) {
    return ((const weft_shared_header *)weft_gpu_shared())->context;
}

static __attribute__((noinline)) void report_overflow(weft_output *output, const char *place) {
    weft_gpu_print_failure(
        output, WEFT_STDERR,
        "weft: the recursion of %s is too deep for a GPU thread's stack; raise WEFT_STACK_BYTES\n",
        (const uint64_t[]){(uintptr_t)place}, 1);
}

/* Starts each recursive function, since a GPU whose stack overflows may just carry on. */
void weft_gpu_guard_stack(weft_output *output, const uint32_t *budget, const char *place) {
    const weft_shared_header *header = weft_gpu_shared();
    if (weft_gpu_stack_depth() - header->stack_start <= *budget) return;
    report_overflow(output, place);
    __builtin_trap();
}
