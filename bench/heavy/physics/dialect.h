/*
 * Lets nvcc compile the physics, which is C, so that both sides time the same source.
 *
 * Both sides' complex products and quotients recover infinities as Annex G asks: C's do without
 * -ffast-math, and cuda::std's without LIBCUDACXX_ENABLE_SIMPLIFIED_COMPLEX_OPERATIONS.
 * Each side brings its own complex functions.
 */
#ifndef WEFT_BENCH_DIALECT_H
#define WEFT_BENCH_DIALECT_H

#include <math.h>
#include <stdint.h>

#ifdef __CUDACC__
#include <cuda/std/complex>

#define PHYSICS inline __device__
using complex_f64 = cuda::std::complex<double>;
using complex_f32 = cuda::std::complex<float>;

PHYSICS complex_f64 make_complex(double re, double im) { return {re, im}; }
PHYSICS complex_f32 make_complex(float re, float im) { return {re, im}; }
PHYSICS double creal(complex_f64 z) { return z.real(); }
PHYSICS double cimag(complex_f64 z) { return z.imag(); }
PHYSICS double carg(complex_f64 z) { return arg(z); }
PHYSICS complex_f64 csqrt(complex_f64 z) { return sqrt(z); }
PHYSICS complex_f64 csin(complex_f64 z) { return sin(z); }
PHYSICS complex_f64 ccos(complex_f64 z) { return cos(z); }
PHYSICS complex_f32 cexpf(complex_f32 z) { return exp(z); }
#else
#include <complex.h>

#define PHYSICS static inline
typedef double complex complex_f64;
typedef float complex complex_f32;

/* CMPLX, which glibc may hide from clang. */
#define make_complex __builtin_complex
#endif

#endif
