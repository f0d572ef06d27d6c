/* For a file that is compiled once with IN_FLOAT defined and once without. */
#ifndef WEFT_DEVICE_REAL_H
#define WEFT_DEVICE_REAL_H

#include <stdbool.h>
#include <tgmath.h>

#ifdef IN_FLOAT
typedef float real;
typedef float complex complex_real;
#define EITHER(for_double, for_float) for_float
#else
typedef double real;
typedef double complex complex_real;
#define EITHER(for_double, for_float) for_double
#endif

/* The parentheses keep <tgmath.h>'s macro of that name out of a definition. */
#define NAME(name) (EITHER(name, name##f))

/* Special values stay out of line, so that the usual ones run as short, straight code. */
#define RARE __attribute__((noinline, const))

static const real zero = 0, half = 0.5F, one = 1;

static inline complex_real make(real re, real im) { return __builtin_complex(re, im); }

#endif
