/* The atomics of a target whose compiler gets the relaxed ones right: AMD and the simulator. */
#include "atomic.h"

void weft_gpu_fence(void) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }
void weft_gpu_fence_seq_cst(void) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

uint64_t weft_gpu_native_cas(void *object, uint32_t size, uint64_t expected, uint64_t desired) {
    /* A narrower type updates the low bytes of `expected`, which come first on every GPU. */
#define SWAP(type)                                                                       \
    __atomic_compare_exchange_n((type *)object, (void *)&expected, (type)desired, false, \
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED)
    if (size == 1) SWAP(uint8_t);
    else if (size == 2) SWAP(uint16_t);
    else if (size == 4) SWAP(uint32_t);
    else SWAP(uint64_t);
    return expected;
}

/* Over PCIe there are only exchange, integer add and compare-and-swap, so the others are loops. */
bool weft_gpu_native_rmw(void *object, uint32_t size, weft_rmw operation, uint64_t *value,
                         bool fetches WEFT_UNUSED) {
    if (size < 4 || operation > WEFT_RMW_SUB) return false;
    const uint64_t operand = operation == WEFT_RMW_SUB ? -*value : *value;
#define APPLY(builtin)                                                  \
    (size == 8 ? builtin((uint64_t *)object, operand, __ATOMIC_RELAXED) \
               : builtin((uint32_t *)object, (uint32_t)operand, __ATOMIC_RELAXED))
    *value =
        operation == WEFT_RMW_EXCHANGE ? APPLY(__atomic_exchange_n) : APPLY(__atomic_fetch_add);
    return true;
}
