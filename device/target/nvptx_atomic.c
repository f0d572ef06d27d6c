/* The atomics that NVIDIA GPUs have. */
#include "atomic.h"

enum { SMALLEST_SAFE_EXPONENT = 27 };

void weft_gpu_fence(void) { __asm__ volatile("fence.acq_rel.sys;" : : : "memory"); }
void weft_gpu_fence_seq_cst(void) { __asm__ volatile("fence.sc.sys;" : : : "memory"); }

static uint64_t swap_word(void *word, uint32_t size, uint64_t expected, uint64_t desired) {
    uint32_t narrow = (uint32_t)desired;
    if (size == 8)
        __asm__ volatile("atom.relaxed.sys.cas.b64 %0, [%1], %2, %0;"
                         : "+l"(desired)
                         : "l"(word), "l"(expected)
                         : "memory");
    else
        __asm__ volatile("atom.relaxed.sys.cas.b32 %0, [%1], %2, %0;"
                         : "+r"(narrow)
                         : "l"(word), "r"((uint32_t)expected)
                         : "memory");
    return size == 8 ? desired : narrow;
}

uint64_t weft_gpu_native_cas(void *object, uint32_t size, uint64_t expected, uint64_t desired) {
    if (size >= 4) return swap_word(object, size, expected, desired);
    if (size == 2) {
        uint16_t half = (uint16_t)desired;
        __asm__ volatile("atom.relaxed.sys.cas.b16 %0, [%1], %2, %0;"
                         : "+h"(half)
                         : "l"(object), "h"((uint16_t)expected)
                         : "memory");
        return half;
    }
    const uint32_t place = (uintptr_t)object % 4, shift = 8 * place;
    void *word = (char *)object - place;
    for (uint64_t seen = weft_load_bits(word, 4);;) {
        const uint64_t old = seen >> shift & weft_mask_of(size), guess = seen;
        if (old != expected) return old;
        seen = swap_word(word, 4, guess, guess ^ (old ^ desired) << shift);
        if (seen == guess) return old;
    }
}

/* An instruction that names its memory is quicker, and a `red` does not wait for it. */
#define IN(space, instruction, register, value)                                       \
    __asm__ volatile("{.reg .u64 at; cvta.to." space ".u64 at, %1; " instruction ";}" \
                     : "+" register(value)                                            \
                     : "l"(object)                                                    \
                     : "memory")
#define ATOM(name, ...)                                                             \
    if (__nvvm_isspacep_shared(object))                                             \
        IN("shared", "atom.relaxed.cta.shared." name " %0, [at], %0", __VA_ARGS__); \
    else if (fetches || operation == WEFT_RMW_EXCHANGE)                             \
        IN("global", "atom.relaxed.sys.global." name " %0, [at], %0", __VA_ARGS__); \
    else IN("global", "red.relaxed.sys.global." name " [at], %0", __VA_ARGS__)
#define ATOM_OF_WIDTH(instruction)         \
    if (size == 8) {                       \
        ATOM(instruction "64", "l", wide); \
    } else ATOM(instruction "32", "r", narrow)

bool weft_gpu_native_rmw(void *object, uint32_t size, weft_rmw operation, uint64_t *value,
                         bool fetches) {
    if (size < 4) return false;
    uint64_t wide = operation == WEFT_RMW_SUB    ? -*value
                    : operation == WEFT_RMW_FSUB ? *value ^ 1ULL << (8 * size - 1)
                                                 : *value;
    uint32_t narrow = (uint32_t)wide;
    /* A float's addition flushes subnormals, which can show only if the operand is tiny. */
    if (size == 4 && (operation == WEFT_RMW_FADD || operation == WEFT_RMW_FSUB) &&
        narrow << 1 < SMALLEST_SAFE_EXPONENT << 24) {
        if (narrow << 1) return false;
        operation = WEFT_RMW_OR;
        narrow = 0;
    }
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
    *value = size == 4 ? narrow : wide;
    return true;
}
