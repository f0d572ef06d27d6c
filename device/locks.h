/* The table of locks that each process has on the host, and on each of its GPUs. */
#ifndef WEFT_DEVICE_LOCKS_H
#define WEFT_DEVICE_LOCKS_H

#include <stdint.h>

enum { WEFT_LOCKS_LOG2 = 16, WEFT_LOCKS = 1 << WEFT_LOCKS_LOG2 };

/* Fibonacci hashing, which spreads the elements of an array evenly. */
static inline uint32_t weft_lock_number(uintptr_t address) {
    return (uint32_t)(address * 0x9e3779b97f4a7c15 >> (64 - WEFT_LOCKS_LOG2));
}

/* A GPU's lock is held by the ticket whose number equals `served`, and free if none is drawn. */
typedef struct {
    _Alignas(16) uint64_t drawn;
    uint64_t served;
} weft_gpu_lock;

/* weftcc answers this from the kernel's context. */
weft_gpu_lock *weft_gpu_locks(void);

#endif
