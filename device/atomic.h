/*
 * What weftcc turns a program's own atomics into, for a target whose compiler drops their ordering
 * or narrows their scope. All are relaxed and at system scope; weftcc adds the fences.
 */
#ifndef WEFT_DEVICE_ATOMIC_H
#define WEFT_DEVICE_ATOMIC_H

#include <stdint.h>

typedef enum {
    WEFT_RMW_EXCHANGE,
    WEFT_RMW_ADD,
    WEFT_RMW_SUB,
    WEFT_RMW_AND,
    WEFT_RMW_NAND,
    WEFT_RMW_OR,
    WEFT_RMW_XOR,
    WEFT_RMW_MAX,
    WEFT_RMW_MIN,
    WEFT_RMW_UMAX,
    WEFT_RMW_UMIN,
    WEFT_RMW_FADD,
    WEFT_RMW_FSUB,
    WEFT_RMW_FMAX,
    WEFT_RMW_FMIN,
} weft_rmw;

/* Objects have 1, 2, 4 or 8 bytes, and values are their bits, zero-extended. Both return the old
 * value. */
uint64_t weft_gpu_atomic_rmw(void *object, uint32_t bytes, weft_rmw operation, uint64_t operand);
uint64_t weft_gpu_atomic_cas(void *object, uint32_t bytes, uint64_t expected, uint64_t desired);

void weft_gpu_fence(void); /* acquire and release */
void weft_gpu_fence_seq_cst(void);
void weft_gpu_fence_compiler(void);

#endif
