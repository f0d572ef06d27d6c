/* C's atomics on any GPU. Every `size` and `operation` is a constant, so one path remains. */
#include "atomic.h"
#include "primitives.h"

static int64_t as_signed(uint64_t bits, uint32_t size) {
    return (int64_t)(bits << (64 - 8 * size)) >> (64 - 8 * size);
}

static double as_real(uint64_t bits, uint32_t size) {
    return size == 8 ? __builtin_bit_cast(double, bits) : __builtin_bit_cast(float, (uint32_t)bits);
}

static uint64_t as_bits(double real, uint32_t size) {
    return size == 8 ? __builtin_bit_cast(uint64_t, real)
                     : __builtin_bit_cast(uint32_t, (float)real);
}

static uint64_t apply(weft_rmw operation, uint32_t size, uint64_t a, uint64_t b) {
    switch (operation) {
    case WEFT_RMW_EXCHANGE: return b;
    case WEFT_RMW_ADD: return a + b;
    case WEFT_RMW_SUB: return a - b;
    case WEFT_RMW_AND: return a & b;
    case WEFT_RMW_NAND: return ~(a & b);
    case WEFT_RMW_OR: return a | b;
    case WEFT_RMW_XOR: return a ^ b;
    case WEFT_RMW_MAX: return as_signed(a, size) > as_signed(b, size) ? a : b;
    case WEFT_RMW_MIN: return as_signed(a, size) < as_signed(b, size) ? a : b;
    case WEFT_RMW_UMAX: return a > b ? a : b;
    case WEFT_RMW_UMIN: return a < b ? a : b;
    case WEFT_RMW_FADD: return as_bits(as_real(a, size) + as_real(b, size), size);
    case WEFT_RMW_FSUB: return as_bits(as_real(a, size) - as_real(b, size), size);
    case WEFT_RMW_FMAX: return as_bits(__builtin_fmax(as_real(a, size), as_real(b, size)), size);
    case WEFT_RMW_FMIN: return as_bits(__builtin_fmin(as_real(a, size), as_real(b, size)), size);
    }
    __builtin_unreachable();
}

void weft_gpu_fence_compiler(void) { __asm__ volatile("" : : : "memory"); }

uint64_t weft_gpu_atomic_cas(void *object, uint32_t size, uint64_t expected, uint64_t desired) {
    /* Hardware has no atomics on a thread's own stack, where nobody else can interfere anyway. */
    if (!weft_gpu_is_on_stack(object)) return weft_gpu_native_cas(object, size, expected, desired);
    const uint64_t old = weft_load_bits(object, size);
    if (old == expected) __builtin_memcpy(object, &desired, size);
    return old;
}

static uint64_t modify(void *object, uint32_t size, weft_rmw operation, uint64_t operand,
                       bool fetches) {
    if (!weft_gpu_is_on_stack(object) &&
        weft_gpu_native_rmw(object, size, operation, &operand, fetches))
        return operand;
    for (uint64_t seen = weft_load_bits(object, size);;) {
        const uint64_t guess = seen;
        seen = weft_gpu_atomic_cas(object, size, guess,
                                   apply(operation, size, guess, operand) & weft_mask_of(size));
        if (seen == guess) return seen;
    }
}

uint64_t weft_gpu_atomic_rmw(void *object, uint32_t size, weft_rmw operation, uint64_t operand) {
    return modify(object, size, operation, operand, true);
}

uint64_t weft_gpu_atomic_post(void *object, uint32_t size, weft_rmw operation, uint64_t operand) {
    return modify(object, size, operation, operand, false);
}
