/* The C library on NVIDIA GPUs: <math.h> over libdevice, and output through the driver. */
#include <stddef.h>

// NOLINTBEGIN(bugprone-reserved-identifier): these are others' names

#define UNARY(name, type)   \
    type __nv_##name(type); \
    type name(type x) { return __nv_##name(x); }
#define BINARY(name, type)        \
    type __nv_##name(type, type); \
    type name(type x, type y) { return __nv_##name(x, y); }
#define BOTH(form, name) form(name, double) form(name##f, float)

// clang-format off
BOTH(UNARY, sin)   BOTH(UNARY, cos)    BOTH(UNARY, tan)   BOTH(UNARY, asin)   BOTH(UNARY, acos)
BOTH(UNARY, atan)  BOTH(UNARY, sinh)   BOTH(UNARY, cosh)  BOTH(UNARY, tanh)   BOTH(UNARY, asinh)
BOTH(UNARY, acosh) BOTH(UNARY, atanh)  BOTH(UNARY, exp)   BOTH(UNARY, exp2)   BOTH(UNARY, exp10)
BOTH(UNARY, expm1) BOTH(UNARY, log)    BOTH(UNARY, log2)  BOTH(UNARY, log10)  BOTH(UNARY, log1p)
BOTH(UNARY, logb)  BOTH(UNARY, cbrt)   BOTH(UNARY, erf)   BOTH(UNARY, erfc)   BOTH(UNARY, lgamma)
BOTH(UNARY, j0)    BOTH(UNARY, j1)     BOTH(UNARY, y0)    BOTH(UNARY, y1)     BOTH(UNARY, tgamma)
BOTH(BINARY, pow)  BOTH(BINARY, atan2) BOTH(BINARY, fmod) BOTH(BINARY, fdim)
BOTH(BINARY, remainder) BOTH(BINARY, nextafter)
// clang-format on

/* sqrt is LLVM's own, which rounds correctly: libdevice's sqrtf approximates. */
#define OTHERS(f, type)                                                                        \
    int __nv_ilogb##f(type);                                                                   \
    type __nv_ldexp##f(type, int), __nv_frexp##f(type, int *), __nv_modf##f(type, type *);     \
    type __nv_remquo##f(type, type, int *);                                                    \
    void __nv_sincos##f(type, type *, type *);                                                 \
    int ilogb##f(type x) { return __nv_ilogb##f(x); }                                          \
    type ldexp##f(type x, int exponent) { return __nv_ldexp##f(x, exponent); }                 \
    type scalbn##f(type x, int exponent) { return ldexp##f(x, exponent); }                     \
    type powi##f(type x, int exponent) { return pow##f(x, (type)exponent); }                   \
    type frexp##f(type x, int *exponent) { return __nv_frexp##f(x, exponent); }                \
    type modf##f(type x, type *whole) { return __nv_modf##f(x, whole); }                       \
    type remquo##f(type x, type y, int *quotient) { return __nv_remquo##f(x, y, quotient); }   \
    void sincos##f(type x, type *sine, type *cosine) { __nv_sincos##f(x, sine, cosine); }      \
    type __nv_jn##f(int, type), __nv_yn##f(int, type);                                         \
    type jn##f(int order, type x) { return __nv_jn##f(order, x); }                             \
    type yn##f(int order, type x) { return __nv_yn##f(order, x); }                             \
    type nan##f(const char *tag __attribute__((unused))) { return __builtin_nan##f(""); }      \
    type scalbln##f(type x, long exponent) {                                                   \
        return ldexp##f(x, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : (int)exponent); \
    }                                                                                          \
    type sqrt##f(type x) { return __builtin_elementwise_sqrt(x); }                             \
    long lround##f(type x) { return (long)__builtin_elementwise_round(x); }                    \
    long long llround##f(type x) { return lround##f(x); }                                      \
    long lrint##f(type x) { return (long)__builtin_elementwise_rint(x); }                      \
    long long llrint##f(type x) { return lrint##f(x); }

/* LLVM does these itself, unless a program takes their addresses. */
#define INSTRUCTIONS(f, type)                                                         \
    type fabs##f(type x) { return __builtin_elementwise_abs(x); }                     \
    type floor##f(type x) { return __builtin_elementwise_floor(x); }                  \
    type ceil##f(type x) { return __builtin_elementwise_ceil(x); }                    \
    type trunc##f(type x) { return __builtin_elementwise_trunc(x); }                  \
    type round##f(type x) { return __builtin_elementwise_round(x); }                  \
    type rint##f(type x) { return __builtin_elementwise_rint(x); }                    \
    type nearbyint##f(type x) { return __builtin_elementwise_nearbyint(x); }          \
    type fmin##f(type x, type y) { return __builtin_elementwise_min(x, y); }          \
    type fmax##f(type x, type y) { return __builtin_elementwise_max(x, y); }          \
    type copysign##f(type x, type y) { return __builtin_elementwise_copysign(x, y); } \
    type fma##f(type x, type y, type z) { return __builtin_elementwise_fma(x, y, z); }

/* libdevice's may round up, which beside the largest finite value is infinity. */
#define HYPOT(f, type)                                                                      \
    type __nv_hypot##f(type, type);                                                         \
    type hypot##f(type x, type y) {                                                         \
        x = fabs##f(x);                                                                     \
        y = fabs##f(y);                                                                     \
        return x * (type)0x1p-30 > y ? x : y * (type)0x1p-30 > x ? y : __nv_hypot##f(x, y); \
    }

                                INSTRUCTIONS(, double) INSTRUCTIONS(f, float) HYPOT(, double)
                                    HYPOT(f, float) OTHERS(, double) OTHERS(f, float)

                                        int vprintf(const char *format, void *values);
void __assertfail(const char *condition, const char *file, unsigned line, const char *function,
                  size_t char_size);

/* weftcc turns printf into this, with the values packed at their natural alignment. */
void weft_gpu_print(const char *format, void *values) { vprintf(format, values); }

void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    __assertfail(condition, file, line, function, 1);
}

void abort(void) { __builtin_trap(); }

// NOLINTEND(bugprone-reserved-identifier)
