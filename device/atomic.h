/*
 * What weftcc turns a program's own atomics into, since GPU compilers drop their ordering, narrow
 * their scope or mishandle the stack. All are relaxed and at system scope; weftcc adds the fences.
 */
#ifndef WEFT_DEVICE_ATOMIC_H
#define WEFT_DEVICE_ATOMIC_H

#include <weft/detail/compiler.h>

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
uint64_t weft_gpu_atomic_rmw(void *object, uint32_t size, weft_rmw operation, uint64_t operand);
uint64_t weft_gpu_atomic_cas(void *object, uint32_t size, uint64_t expected, uint64_t desired);
/* Returns junk, and may not wait for the memory. */
uint64_t weft_gpu_atomic_post(void *object, uint32_t size, weft_rmw operation, uint64_t operand);
void weft_gpu_fence_compiler(void);

/* A vendor defines the rest. The first exchanges the operand in *value for the old value, if it
 * can. */
bool weft_gpu_native_rmw(void *object, uint32_t size, weft_rmw operation, uint64_t *value,
                         bool fetches);
uint64_t weft_gpu_native_cas(void *object, uint32_t size, uint64_t expected, uint64_t desired);
void weft_gpu_fence(void); /* acquire and release */
void weft_gpu_fence_seq_cst(void);

static inline uint64_t weft_mask_of(uint32_t size) { return ~0ULL >> (64 - 8 * size); }

static inline uint64_t weft_load_bits(const void *object, uint32_t size) {
    switch (size) {
    case 1: return *(const volatile uint8_t *)object;
    case 2: return *(const volatile uint16_t *)object;
    case 4: return *(const volatile uint32_t *)object;
    default: return *(const volatile uint64_t *)object;
    }
}

#endif
