/*
 * The sized operations behind OpenSHMEM's small routines. A put is a store and an atomic is the
 * processor's, so nothing is ever pending, and ordering takes only a fence.
 */
#ifndef WEFT_DETAIL_SHMEM_OPERATIONS_H
#define WEFT_DETAIL_SHMEM_OPERATIONS_H

#include <weft/detail/shmem_map.h>

typedef enum {
    WEFT_SHMEM_FETCH,
    WEFT_SHMEM_SET,
    WEFT_SHMEM_SWAP,
    WEFT_SHMEM_COMPARE_SWAP,
    WEFT_SHMEM_INC,
    WEFT_SHMEM_ADD,
    WEFT_SHMEM_ADD_REAL,
    WEFT_SHMEM_AND,
    WEFT_SHMEM_OR,
    WEFT_SHMEM_XOR
} weft_shmem_operation;

#ifdef __cplusplus
extern "C" {
#endif

WEFT_API __attribute__((__cold__, __noreturn__, __format__(__printf__, 2, 3))) void
weft_shmem_die(const char *call, const char *format, ...);
WEFT_API __attribute__((__cold__, __noreturn__)) void weft_shmem_refuse_early(const char *call);

/* Lets other PEs run if this thread keeps finding the same values, as a hand-written wait does. */
WEFT_API void weft_shmem_note_poll(const void *address, uint64_t value);

WEFT_SHMEM_INLINE void weft_shmem_require_init(const char *call) {
    if (!weft_shmem_here->n_pes) weft_shmem_refuse_early(call);
}

/* As a call would, this keeps the compiler from merging, hoisting or reordering accesses. */
WEFT_SHMEM_INLINE void weft_shmem_copy(void *to, const void *from, size_t bytes) {
    if (bytes) __builtin_memmove(to, from, bytes);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

WEFT_SHMEM_INLINE void weft_shmem_put(weft_shmem_target to, void *dest, const void *source,
                                      size_t bytes) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    weft_shmem_copy(weft_shmem_locate(to, dest, bytes, 1), source, bytes);
}

WEFT_SHMEM_INLINE void weft_shmem_get(weft_shmem_target from, void *dest, const void *source,
                                      size_t bytes) {
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    weft_shmem_copy(dest, weft_shmem_locate(from, source, bytes, 0), bytes);
}

WEFT_SHMEM_INLINE void weft_shmem_has_read(const void *address, const void *value, size_t size) {
    uint64_t bits = 0;
    if (__builtin_expect(!weft_shmem_here->is_crowded, 1)) return;
    __builtin_memcpy(&bits, value, size < sizeof bits ? size : sizeof bits);
    weft_shmem_note_poll(address, bits);
}

WEFT_SHMEM_INLINE void weft_shmem_get_one(weft_shmem_target from, void *value, const void *source,
                                          size_t size) {
    weft_shmem_get(from, value, source, size);
    weft_shmem_has_read(source, value, size);
}

WEFT_SHMEM_INLINE void weft_shmem_fence(const char *call) {
    weft_shmem_require_init(call);
    __atomic_thread_fence(__ATOMIC_RELEASE);
}

WEFT_SHMEM_INLINE void weft_shmem_quiet(const char *call) {
    weft_shmem_require_init(call);
#ifdef __x86_64__ /* clang's mfence takes several times as long */
    __asm__ __volatile__("{lock orl $0, -64(%%rsp)|lock or dword ptr [rsp - 64], 0}"
                         :
                         :
                         : "memory", "cc");
#else
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
#endif
}

WEFT_SHMEM_INLINE void weft_shmem_quiet_pes(const char *call, shmem_ctx_t ctx, const int *pes,
                                            size_t count) {
    size_t k;
    for (k = 0; ctx && k < count; k++) weft_shmem_world_pe(weft_shmem_target_of(call, ctx, pes[k]));
    weft_shmem_quiet(call);
}

/* Words of 4 or 8 bytes, whatever their type. */
typedef uint32_t __attribute__((__may_alias__)) weft_shmem_narrow;
typedef uint64_t __attribute__((__may_alias__)) weft_shmem_wide;

typedef union {
    uint32_t narrow;
    uint64_t wide;
    float narrow_real;
    double wide_real;
} weft_shmem_value;

WEFT_SHMEM_INLINE weft_shmem_value weft_shmem_value_at(const void *address, size_t size) {
    weft_shmem_value value;
    value.wide = 0;
    if (address) __builtin_memcpy(&value, address, size);
    return value;
}

/* Leaves what it found in *expected. */
WEFT_SHMEM_INLINE int weft_shmem_swap_if(void *word, size_t size, weft_shmem_value *expected,
                                         weft_shmem_value next) {
    if (size == 4)
        return __atomic_compare_exchange_n((weft_shmem_narrow *)word, &expected->narrow,
                                           next.narrow, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    return __atomic_compare_exchange_n((weft_shmem_wide *)word, &expected->wide, next.wide, 0,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

WEFT_SHMEM_INLINE weft_shmem_value weft_shmem_add_real(void *word, size_t size,
                                                       weft_shmem_value term) {
    weft_shmem_value old, sum;
    old.wide = 0;
    if (size == 4) old.narrow = __atomic_load_n((weft_shmem_narrow *)word, __ATOMIC_RELAXED);
    else old.wide = __atomic_load_n((weft_shmem_wide *)word, __ATOMIC_RELAXED);
    do {
        sum = old;
        if (size == 4) sum.narrow_real += term.narrow_real;
        else sum.wide_real += term.wide_real;
    } while (!weft_shmem_swap_if(word, size, &old, sum));
    return old;
}

#define WEFT_SHMEM_APPLIED(T, word, operation, operand)                                           \
    ((operation) == WEFT_SHMEM_FETCH ? __atomic_load_n((T *)(word), __ATOMIC_ACQUIRE)             \
     : (operation) == WEFT_SHMEM_SET                                                              \
         ? (__atomic_store_n((T *)(word), operand, __ATOMIC_RELEASE), (T)0)                       \
     : (operation) == WEFT_SHMEM_SWAP                                                             \
         ? __atomic_exchange_n((T *)(word), operand, __ATOMIC_ACQ_REL)                            \
     : (operation) == WEFT_SHMEM_INC ? __atomic_fetch_add((T *)(word), 1, __ATOMIC_ACQ_REL)       \
     : (operation) == WEFT_SHMEM_ADD ? __atomic_fetch_add((T *)(word), operand, __ATOMIC_ACQ_REL) \
     : (operation) == WEFT_SHMEM_AND ? __atomic_fetch_and((T *)(word), operand, __ATOMIC_ACQ_REL) \
     : (operation) == WEFT_SHMEM_OR  ? __atomic_fetch_or((T *)(word), operand, __ATOMIC_ACQ_REL)  \
                                     : __atomic_fetch_xor((T *)(word), operand, __ATOMIC_ACQ_REL))

/* Each of the last three is NULL where it is not needed. */
WEFT_SHMEM_INLINE void weft_shmem_apply(weft_shmem_operation operation, void *word, size_t size,
                                        const void *value, const void *expected, void *old) {
    const weft_shmem_value operand = weft_shmem_value_at(value, size);
    weft_shmem_value found = weft_shmem_value_at(expected, size);
    if (operation == WEFT_SHMEM_COMPARE_SWAP) {
        weft_shmem_swap_if(word, size, &found, operand);
    } else if (operation == WEFT_SHMEM_ADD_REAL) {
        found = weft_shmem_add_real(word, size, operand);
    } else if (size == 4) {
        found.narrow = WEFT_SHMEM_APPLIED(weft_shmem_narrow, word, operation, operand.narrow);
    } else {
        found.wide = WEFT_SHMEM_APPLIED(weft_shmem_wide, word, operation, operand.wide);
    }
    if (old) __builtin_memcpy(old, &found, size);
}

WEFT_SHMEM_BULKY void *weft_shmem_word(weft_shmem_target to, const void *address, size_t size,
                                       int is_written) {
    if ((uintptr_t)address & (size - 1))
        weft_shmem_die(to.call, "%p is not aligned for an atomic of %d bytes", address, (int)size);
    return weft_shmem_locate(to, address, size, is_written);
}

WEFT_SHMEM_INLINE void weft_shmem_atomic(weft_shmem_target to, weft_shmem_operation operation,
                                         size_t size, const void *address, const void *value,
                                         const void *expected, void *old) {
    void *word = weft_shmem_word(to, address, size, operation != WEFT_SHMEM_FETCH);
#ifdef __x86_64__
    /* A prefetch may pass earlier atomics, so a stream of them overlaps its cache misses. */
    if (operation > WEFT_SHMEM_SET) __asm__ __volatile__("prefetchw {(%0)|[%0]}" : : "r"(word));
#endif
    weft_shmem_apply(operation, word, size, value, expected, old);
    if (old) weft_shmem_has_read(address, old, size);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

/* The signal is a release, which carries the data with it. */
WEFT_SHMEM_BULKY void weft_shmem_put_signal(weft_shmem_target to, void *dest, const void *source,
                                            size_t bytes, uint64_t *address, uint64_t value,
                                            int how) {
    void *word = weft_shmem_word(to, address, sizeof value, 1);
    if (how != SHMEM_SIGNAL_SET && how != SHMEM_SIGNAL_ADD)
        weft_shmem_die(to.call, "sig_op is %d, not SHMEM_SIGNAL_SET or SHMEM_SIGNAL_ADD", how);
    weft_shmem_put(to, dest, source, bytes);
    weft_shmem_apply(how == SHMEM_SIGNAL_SET ? WEFT_SHMEM_SET : WEFT_SHMEM_ADD, word, sizeof value,
                     &value, NULL, NULL);
}

#ifdef __cplusplus
}
#endif

#endif
