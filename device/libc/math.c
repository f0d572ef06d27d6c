/*
 * <math.h> over a vendor's library. It is compiled once for each, with MATH_LIBRARY naming a header
 * that says how that vendor spells and calls its functions.
 */
#include MATH_LIBRARY

// clang-format off
#define UNARY(name, f, type, bits)   \
    type VENDOR(name, f, bits)(type); \
    type name##f(type x) { return VENDOR(name, f, bits)(x); }
#define BINARY(name, f, type, bits)        \
    type VENDOR(name, f, bits)(type, type); \
    type name##f(type x, type y) { return VENDOR(name, f, bits)(x, y); }
#define BOTH(form, name) form(name, , double, 64) form(name, f, float, 32)

BOTH(UNARY, sin)   BOTH(UNARY, cos)    BOTH(UNARY, tan)   BOTH(UNARY, asin)   BOTH(UNARY, acos)
BOTH(UNARY, atan)  BOTH(UNARY, sinh)   BOTH(UNARY, cosh)  BOTH(UNARY, tanh)   BOTH(UNARY, asinh)
BOTH(UNARY, acosh) BOTH(UNARY, atanh)  BOTH(UNARY, exp)   BOTH(UNARY, exp2)   BOTH(UNARY, exp10)
BOTH(UNARY, expm1) BOTH(UNARY, log)    BOTH(UNARY, log2)  BOTH(UNARY, log10)  BOTH(UNARY, log1p)
BOTH(UNARY, logb)  BOTH(UNARY, cbrt)   BOTH(UNARY, erf)   BOTH(UNARY, erfc)   BOTH(UNARY, lgamma)
BOTH(UNARY, j0)    BOTH(UNARY, j1)     BOTH(UNARY, y0)    BOTH(UNARY, y1)     BOTH(UNARY, tgamma)
BOTH(BINARY, pow)  BOTH(BINARY, atan2) BOTH(BINARY, fmod) BOTH(BINARY, fdim)
BOTH(BINARY, remainder) BOTH(BINARY, nextafter)

/* LLVM does these itself, unless a program takes their addresses. Its sqrt rounds correctly. */
#define INSTRUCTIONS(nameless, f, type, bits)                                           \
    type sqrt##f(type x) { return __builtin_elementwise_sqrt(x); }                    \
    type fabs##f(type x) { return __builtin_elementwise_abs(x); }                     \
    type floor##f(type x) { return __builtin_elementwise_floor(x); }                  \
    type ceil##f(type x) { return __builtin_elementwise_ceil(x); }                    \
    type trunc##f(type x) { return __builtin_elementwise_trunc(x); }                  \
    type round##f(type x) { return __builtin_elementwise_round(x); }                  \
    type rint##f(type x) { return __builtin_elementwise_rint(x); }                    \
    type nearbyint##f(type x) { return __builtin_elementwise_nearbyint(x); }          \
    type fmin##f(type x, type y) { return __builtin_fmin##f(x, y); }                  \
    type fmax##f(type x, type y) { return __builtin_fmax##f(x, y); }                  \
    type copysign##f(type x, type y) { return __builtin_elementwise_copysign(x, y); } \
    type fma##f(type x, type y, type z) { return __builtin_elementwise_fma(x, y, z); }
BOTH(INSTRUCTIONS, ~)

/* A vendor's hypot may round up, which beside the largest finite value is infinity. */
#define OTHERS(nameless, f, type, bits)                                                          \
    int VENDOR(ilogb, f, bits)(type);                                                          \
    type VENDOR(ldexp, f, bits)(type, int), VENDOR(hypot, f, bits)(type, type);                \
    int ilogb##f(type x) { return VENDOR(ilogb, f, bits)(x); }                                 \
    type ldexp##f(type x, int exponent) { return VENDOR(ldexp, f, bits)(x, exponent); }        \
    type scalbn##f(type x, int exponent) { return ldexp##f(x, exponent); }                     \
    type scalbln##f(type x, long exponent) {                                                   \
        return ldexp##f(x, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : (int)exponent); \
    }                                                                                          \
    type powi##f(type x, int exponent) { return pow##f(x, (type)exponent); }                   \
    type nan##f(const char *tag __attribute__((unused))) { return __builtin_nan##f(""); }      \
    long lround##f(type x) { return (long)round##f(x); }                                       \
    long long llround##f(type x) { return lround##f(x); }                                      \
    long lrint##f(type x) { return (long)rint##f(x); }                                         \
    long long llrint##f(type x) { return lrint##f(x); }                                        \
    type hypot##f(type x, type y) {                                                            \
        x = fabs##f(x);                                                                        \
        y = fabs##f(y);                                                                        \
        return x * (type)0x1p-30 > y ? x                                                       \
             : y * (type)0x1p-30 > x ? y : VENDOR(hypot, f, bits)(x, y);                       \
    }
BOTH(OTHERS, ~)

/* The vendor gets a local, since AMD's takes only the stack and the simulator's no device memory. */
#define TWO_RESULTS(nameless, f, type, bits)                                                     \
    type VENDOR(frexp, f, bits)(type, ON_STACK int *);                                         \
    type VENDOR(modf, f, bits)(type, ON_STACK type *);                                         \
    type VENDOR(remquo, f, bits)(type, type, ON_STACK int *);                                  \
    DEFINE_SINCOS(f, type, bits)                                                               \
    type frexp##f(type x, int *exponent) {                                                     \
        int local;                                                                             \
        x = VENDOR(frexp, f, bits)(x, (ON_STACK int *)&local);                                 \
        *exponent = local;                                                                     \
        return x;                                                                              \
    }                                                                                          \
    type modf##f(type x, type *whole) {                                                        \
        type local;                                                                            \
        x = VENDOR(modf, f, bits)(x, (ON_STACK type *)&local);                                 \
        *whole = local;                                                                        \
        return x;                                                                              \
    }                                                                                          \
    type remquo##f(type x, type y, int *quotient) {                                            \
        int local = 0;                                                                         \
        x = VENDOR(remquo, f, bits)(x, y, (ON_STACK int *)&local);                             \
        *quotient = local;                                                                     \
        return x;                                                                              \
    }
BOTH(TWO_RESULTS, ~)
    // clang-format on
