/* C's atomics on NVIDIA GPUs. Every `bytes` and `operation` is a constant, so one path remains. */
#include "atomic.h"

#include <stdbool.h>

void weft_gpu_fence(void) { __asm__ volatile("fence.acq_rel.sys;" : : : "memory"); }
void weft_gpu_fence_seq_cst(void) { __asm__ volatile("fence.sc.sys;" : : : "memory"); }
void weft_gpu_fence_compiler(void) { __asm__ volatile("" : : : "memory"); }

static uint64_t mask_of(uint32_t bytes) { return ~0ULL >> (64 - 8 * bytes); }

static int64_t as_signed(uint64_t bits, uint32_t bytes) {
    return (int64_t)(bits << (64 - 8 * bytes)) >> (64 - 8 * bytes);
}

static double as_real(uint64_t bits, uint32_t bytes) {
    return bytes == 8 ? __builtin_bit_cast(double, bits)
                      : __builtin_bit_cast(float, (uint32_t)bits);
}

static uint64_t as_bits(double real, uint32_t bytes) {
    return bytes == 8 ? __builtin_bit_cast(uint64_t, real)
                      : __builtin_bit_cast(uint32_t, (float)real);
}

static uint64_t apply(weft_rmw operation, uint32_t bytes, uint64_t a, uint64_t b) {
    switch (operation) {
    case WEFT_RMW_EXCHANGE: return b;
    case WEFT_RMW_ADD: return a + b;
    case WEFT_RMW_SUB: return a - b;
    case WEFT_RMW_AND: return a & b;
    case WEFT_RMW_NAND: return ~(a & b);
    case WEFT_RMW_OR: return a | b;
    case WEFT_RMW_XOR: return a ^ b;
    case WEFT_RMW_MAX: return as_signed(a, bytes) > as_signed(b, bytes) ? a : b;
    case WEFT_RMW_MIN: return as_signed(a, bytes) < as_signed(b, bytes) ? a : b;
    case WEFT_RMW_UMAX: return a > b ? a : b;
    case WEFT_RMW_UMIN: return a < b ? a : b;
    case WEFT_RMW_FADD: return as_bits(as_real(a, bytes) + as_real(b, bytes), bytes);
    case WEFT_RMW_FSUB: return as_bits(as_real(a, bytes) - as_real(b, bytes), bytes);
    case WEFT_RMW_FMAX: return as_bits(__builtin_fmax(as_real(a, bytes), as_real(b, bytes)), bytes);
    case WEFT_RMW_FMIN: return as_bits(__builtin_fmin(as_real(a, bytes), as_real(b, bytes)), bytes);
    }
    __builtin_unreachable();
}

static uint64_t load(const void *object, uint32_t bytes) {
    switch (bytes) {
    case 1: return *(const volatile uint8_t *)object;
    case 2: return *(const volatile uint16_t *)object;
    case 4: return *(const volatile uint32_t *)object;
    default: return *(const volatile uint64_t *)object;
    }
}

static uint64_t swap_word(void *word, uint32_t bytes, uint64_t expected, uint64_t desired) {
    uint32_t narrow = (uint32_t)desired;
    if (bytes == 8)
        __asm__ volatile("atom.relaxed.sys.cas.b64 %0, [%1], %2, %0;"
                         : "+l"(desired)
                         : "l"(word), "l"(expected)
                         : "memory");
    else
        __asm__ volatile("atom.relaxed.sys.cas.b32 %0, [%1], %2, %0;"
                         : "+r"(narrow)
                         : "l"(word), "r"((uint32_t)expected)
                         : "memory");
    return bytes == 8 ? desired : narrow;
}

uint64_t weft_gpu_atomic_cas(void *object, uint32_t bytes, uint64_t expected, uint64_t desired) {
    /* `atom` is illegal on a thread's own stack, where nobody else can interfere anyway. */
    if (__nvvm_isspacep_local(object)) {
        const uint64_t old = load(object, bytes);
        if (old == expected) __builtin_memcpy(object, &desired, bytes);
        return old;
    }
    if (bytes >= 4) return swap_word(object, bytes, expected, desired);

    const uint32_t place = (uintptr_t)object % 4, shift = 8 * place;
    void *word = (char *)object - place;
    for (uint64_t seen = load(word, 4);;) {
        const uint64_t old = seen >> shift & mask_of(bytes), guess = seen;
        if (old != expected) return old;
        seen = swap_word(word, 4, guess, guess ^ (old ^ desired) << shift);
        if (seen == guess) return old;
    }
}

#define ATOM(instruction, register, value)                            \
    __asm__ volatile("atom.relaxed.sys." instruction " %0, [%1], %0;" \
                     : "+" register(value)                            \
                     : "l"(object)                                    \
                     : "memory")
#define ATOM_OF_WIDTH(instruction)                       \
    if (bytes == 8) ATOM(instruction "64", "l", *value); \
    else ATOM(instruction "32", "r", narrow)

/* Exchanges the operand in *value for the old value, if there is an instruction for it. */
static bool apply_in_hardware(void *object, uint32_t bytes, weft_rmw operation, uint64_t *value) {
    if (bytes < 4 || __nvvm_isspacep_local(object)) return false;
    if (operation == WEFT_RMW_SUB) *value = -*value;
    if (operation == WEFT_RMW_FSUB) *value ^= 1ULL << (8 * bytes - 1);
    uint32_t narrow = (uint32_t)*value;
    // clang-format off
    switch (operation) {
    case WEFT_RMW_EXCHANGE: ATOM_OF_WIDTH("exch.b"); break;
    case WEFT_RMW_ADD:
    case WEFT_RMW_SUB: ATOM_OF_WIDTH("add.u"); break;
    case WEFT_RMW_AND: ATOM_OF_WIDTH("and.b"); break;
    case WEFT_RMW_OR: ATOM_OF_WIDTH("or.b"); break;
    case WEFT_RMW_XOR: ATOM_OF_WIDTH("xor.b"); break;
    case WEFT_RMW_MAX: ATOM_OF_WIDTH("max.s"); break;
    case WEFT_RMW_MIN: ATOM_OF_WIDTH("min.s"); break;
    case WEFT_RMW_UMAX: ATOM_OF_WIDTH("max.u"); break;
    case WEFT_RMW_UMIN: ATOM_OF_WIDTH("min.u"); break;
    case WEFT_RMW_FADD:
    case WEFT_RMW_FSUB: ATOM_OF_WIDTH("add.f"); break;
    default: return false;
    }
    // clang-format on
    if (bytes == 4) *value = narrow;
    return true;
}

uint64_t weft_gpu_atomic_rmw(void *object, uint32_t bytes, weft_rmw operation, uint64_t operand) {
    if (apply_in_hardware(object, bytes, operation, &operand)) return operand;
    for (uint64_t seen = load(object, bytes);;) {
        const uint64_t guess = seen;
        seen = weft_gpu_atomic_cas(object, bytes, guess,
                                   apply(operation, bytes, guess, operand) & mask_of(bytes));
        if (seen == guess) return seen;
    }
}
