/* Atomic arithmetic: the hardware's own where it has it, and otherwise an update like any other. */
#ifndef WEFT_DETAIL_ATOMIC_NUMBERS_H
#define WEFT_DETAIL_ATOMIC_NUMBERS_H

#include <weft/detail/atomic_objects.h>
#include <weft/detail/numbers.h>

typedef enum {
    WEFT_ADD,
    WEFT_SUB,
    WEFT_MUL,
    WEFT_MIN,
    WEFT_MAX,
    WEFT_AND,
    WEFT_OR,
    WEFT_XOR
} weft_operation;

typedef struct {
    weft_operation operation;
    const void *operand;
    weft_number_kind kind;
} weft_step;

#if __FINITE_MATH_ONLY__
#define WEFT_IS_NAN(x) false
#else
#define WEFT_IS_NAN __builtin_isnan
#endif

// clang-format off

/* `result` is an expression in the operation `op`, the value `a` and the operand `b`. */
#define WEFT_DEFINE_STEP(suffix, type, result)                                                     \
    __extension__ WEFT_CALLBACK void weft_step_##suffix(void *value, const void *step) {           \
        const weft_operation op = ((const weft_step *)step)->operation;                            \
        typedef type __attribute__((may_alias)) number;                                            \
        const type a = *(number *)value, b = *(const number *)((const weft_step *)step)->operand;  \
        *(number *)value = (type)(result);                                                         \
    }
#define WEFT_ARITHMETIC(a, b) (op == WEFT_ADD ? (a) + (b) : op == WEFT_SUB ? (a) - (b) : (a) * (b))
#define WEFT_OPERAND_WINS     (op == WEFT_MIN ? b < a : b > a)
#define WEFT_REAL_RESULT                                                                           \
    op < WEFT_MIN ? WEFT_ARITHMETIC(a, b) : WEFT_OPERAND_WINS || WEFT_IS_NAN(a) ? b : a
#define WEFT_INTEGER_RESULT(wide)                                                                  \
    op < WEFT_MIN    ? WEFT_ARITHMETIC((wide)a, (wide)b)                                           \
    : op < WEFT_AND  ? (wide)(WEFT_OPERAND_WINS ? b : a)                                           \
    : (wide)(op == WEFT_AND ? a & b : op == WEFT_OR ? a | b : a ^ b)
#define WEFT_DEFINE_INTEGER_STEPS(bits, type, wide)                                                \
    WEFT_DEFINE_STEP(i##bits, signed type, WEFT_INTEGER_RESULT(unsigned wide))                     \
    WEFT_DEFINE_STEP(u##bits, unsigned type, WEFT_INTEGER_RESULT(unsigned wide))

WEFT_DEFINE_INTEGER_STEPS(8, char, int)
WEFT_DEFINE_INTEGER_STEPS(16, short, int)
WEFT_DEFINE_INTEGER_STEPS(32, int, int)
WEFT_DEFINE_INTEGER_STEPS(64, long, long)
WEFT_DEFINE_INTEGER_STEPS(128, __int128, __int128)
WEFT_DEFINE_STEP(f32, float, WEFT_REAL_RESULT)
WEFT_DEFINE_STEP(f64, double, WEFT_REAL_RESULT)
WEFT_DEFINE_STEP(long_double, long double, WEFT_REAL_RESULT)
WEFT_DEFINE_STEP(c32, float _Complex, WEFT_ARITHMETIC(a, b))
WEFT_DEFINE_STEP(c64, double _Complex, WEFT_ARITHMETIC(a, b))

#define WEFT_STEP_FOR(value)                                                                       \
    _Generic((value),                                                                              \
        char: (char)-1 < 0 ? weft_step_i8 : weft_step_u8,                                          \
        signed char: weft_step_i8, unsigned char: weft_step_u8,                                    \
        short: weft_step_i16,      unsigned short: weft_step_u16,                                  \
        int: weft_step_i32,        unsigned: weft_step_u32,                                        \
        long: weft_step_i64,       unsigned long: weft_step_u64,                                   \
        long long: weft_step_i64,  unsigned long long: weft_step_u64,                              \
        __int128: weft_step_i128,  unsigned __int128: weft_step_u128,                              \
        float: weft_step_f32, double: weft_step_f64, long double: weft_step_long_double,           \
        float _Complex: weft_step_c32, double _Complex: weft_step_c64)

// clang-format on

WEFT_INLINE bool weft_is_bitwise_or_sum(const weft_step *step) {
    return step->kind <= WEFT_UNSIGNED &&
           (step->operation < WEFT_MUL || step->operation > WEFT_MAX);
}

WEFT_INLINE uint64_t weft_word_modify(weft_object o, weft_operation operation, uint64_t operand,
                                      weft_order order) {
    return operation == WEFT_ADD   ? WEFT_ON_WORD(o, WEFT_CHANGING, fetch_add, operand, order)
           : operation == WEFT_SUB ? WEFT_ON_WORD(o, WEFT_CHANGING, fetch_sub, operand, order)
           : operation == WEFT_AND ? WEFT_ON_WORD(o, WEFT_CHANGING, fetch_and, operand, order)
           : operation == WEFT_OR  ? WEFT_ON_WORD(o, WEFT_CHANGING, fetch_or, operand, order)
                                   : WEFT_ON_WORD(o, WEFT_CHANGING, fetch_xor, operand, order);
}

/* `apply` takes a step on the right type. Inside a struct it would not always be inlined. */
void weft_gpu_modify(const weft_object *object, weft_apply *apply, const weft_step *step, void *old,
                     weft_order order);

WEFT_INLINE void weft_cpu_modify(const weft_object *o, weft_apply *apply, const weft_step *step,
                                 void *old, weft_order order) {
    if (weft_is_word(*o) && weft_is_bitwise_or_sum(step)) {
        const uint64_t operand = weft_word_from(step->operand, o->size);
        weft_word_to(old, o->size, weft_word_modify(*o, step->operation, operand, order));
    } else if (weft_cpu_can_swap(*o)) {
        /* A minimum or maximum mostly stands, and then the cores can share its line. */
        if (step->operation != WEFT_MIN && step->operation != WEFT_MAX) weft_cpu_claim(o->address);
        weft_cpu_swap_in(*o, apply, step, old, order, true);
    } else {
        weft_cpu_update(o, apply, step, old, order);
    }
}

WEFT_INLINE void weft_number_modify(weft_object o, weft_apply *apply, weft_step step, void *old,
                                    weft_order order) {
    WEFT_ON_THIS_SIDE(modify)(&o, apply, &step, old, order);
}

#define WEFT_MODIFY(operation, ...) \
    ((void)WEFT_COMPUTE(WEFT_FRESH_NAME, false, operation, __VA_ARGS__, WEFT_RELAXED, ~))
#define WEFT_FETCH(operation, ...) \
    WEFT_COMPUTE(WEFT_FRESH_NAME, true, operation, __VA_ARGS__, WEFT_RELAXED, ~)
#define WEFT_COMPUTE(v, fetches, operation, pointer, operand, ...)                                \
    __extension__({                                                                               \
        WEFT_TYPE_AT(pointer) v[2] = {(operand)};                                                 \
        _Static_assert((operation) < WEFT_AND || WEFT_KIND_OF(*v) <= WEFT_UNSIGNED,               \
                       "weft: a bitwise atomic needs an integer");                                \
        _Static_assert((operation) < WEFT_MIN || WEFT_KIND_OF(*v) != WEFT_COMPLEX,                \
                       "weft: complex numbers have no minimum or maximum");                       \
        weft_number_modify(WEFT_WRITABLE(pointer), WEFT_STEP_FOR(*v),                             \
                           (weft_step){operation, v, WEFT_KIND_OF(*v)}, (fetches) ? v + 1 : NULL, \
                           WEFT_ORDER(__VA_ARGS__));                                              \
        v[1];                                                                                     \
    })

#endif
