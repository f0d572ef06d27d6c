/*
 * <complex.h>, with Annex G's special values. The inverse functions use Kahan's formulas, from
 * "Branch Cuts for Complex Elementary Functions". The float versions round the double ones.
 */
#include <complex.h>
#include <math.h>
#include <stdbool.h>

static const double half_pi = 1.57079632679489661923, ln2 = 0.69314718055994530942;

/* Beyond these, exp overflows, and 1 is lost beside a square. */
static const double largest_exponent = 709, large = 0x1p30;

static double complex make(double re, double im) { return __builtin_complex(re, im); }
static double complex times_i(double complex z) { return make(-cimag(z), creal(z)); }
static double complex over_i(double complex z) { return make(cimag(z), -creal(z)); }
static bool is_large(double complex z) { return fabs(creal(z)) > large || fabs(cimag(z)) > large; }

/* factor * exp(x), which may be finite although exp(x) is not. */
static double times_exp(double factor, double x) {
    return x > largest_exponent ? factor * exp(x / 2) * exp(x / 2) : factor * exp(x);
}

double cabs(double complex z) { return hypot(creal(z), cimag(z)); }
double carg(double complex z) { return atan2(cimag(z), creal(z)); }

double complex cproj(double complex z) {
    return isinf(creal(z)) || isinf(cimag(z)) ? make(INFINITY, copysign(0, cimag(z))) : z;
}

double complex cexp(double complex z) {
    const double x = creal(z), y = cimag(z);
    if (y == 0) return make(exp(x), y);
    if (isinf(x) && !isfinite(y)) return x < 0 ? make(0, 0) : make(x, NAN);
    return make(times_exp(cos(y), x), times_exp(sin(y), x));
}

double complex clog(double complex z) {
    const double x = fabs(creal(z)), y = fabs(cimag(z)), most = fmax(x, y), least = fmin(x, y);
    if (most > 0.5 && most < 2 && x + y < 4)
        return make(log1p(fma(most - 1, most + 1, least * least)) / 2, carg(z));
    const int shift = most > 0x1p1000 ? -2 : most < 0x1p-1000 ? 64 : 0;
    return make(log(hypot(ldexp(x, shift), ldexp(y, shift))) - shift * ln2, carg(z));
}

double complex csqrt(double complex z) {
    const double x = creal(z), y = cimag(z), most = fmax(fabs(x), fabs(y));
    if (isinf(y)) return make(INFINITY, y);
    if (x == 0 && y == 0) return make(0, y);
    const int shift = most > 0x1p1000 ? -1 : most < 0x1p-1000 ? 32 : 0;
    const double a = ldexp(fabs(x), 2 * shift), b = ldexp(y, 2 * shift);
    const double greater = ldexp(sqrt((a + hypot(a, b)) / 2), -shift),
                 lesser = fabs(y) / (2 * greater);
    return x < 0 ? make(lesser, copysign(greater, y)) : make(greater, copysign(lesser, y));
}

double complex cpow(double complex z, double complex w) { return cexp(w * clog(z)); }

static double times_cosh(double factor, double x) {
    return fabs(x) > largest_exponent ? times_exp(factor / 2, fabs(x)) : factor * cosh(x);
}

static double times_sinh(double factor, double x) {
    return fabs(x) > largest_exponent ? times_exp(factor * copysign(0.5, x), fabs(x))
                                      : factor * sinh(x);
}

double complex ccosh(double complex z) {
    const double x = creal(z), y = cimag(z);
    if (y == 0) return make(cosh(x), y * copysign(1, x));
    if (!isfinite(y)) return make(isinf(x) ? INFINITY : NAN, x == 0 ? 0 : NAN);
    return make(times_cosh(cos(y), x), times_sinh(sin(y), x));
}

double complex csinh(double complex z) {
    const double x = creal(z), y = cimag(z);
    if (y == 0) return make(sinh(x), y);
    if (!isfinite(y)) return make(x == 0 || isinf(x) ? x : NAN, NAN);
    return make(times_sinh(cos(y), x), times_cosh(sin(y), x));
}

double complex ctanh(double complex z) {
    const double x = creal(z), y = cimag(z);
    if (y == 0) return make(tanh(x), y);
    if (!isfinite(y)) return isinf(x) ? make(copysign(1, x), 0) : make(x == 0 ? x : NAN, NAN);
    const double s = sin(y), c = cos(y);
    if (fabs(x) > 22) return make(copysign(1, x), 4 * s * c * exp(-2 * fabs(x)));
    const double norm = sinh(x) * sinh(x) + c * c;
    return make(sinh(x) * cosh(x) / norm, s * c / norm);
}

double complex ccos(double complex z) { return ccosh(times_i(z)); }
double complex csin(double complex z) { return over_i(csinh(times_i(z))); }
double complex ctan(double complex z) { return over_i(ctanh(times_i(z))); }

double complex cacos(double complex z) {
    const double x = creal(z), y = cimag(z);
    if (x == 0 && isnan(y)) return make(half_pi, y);
    if (is_large(z)) return make(fabs(carg(z)), copysign(creal(clog(z)) + ln2, -y));
    const double complex below = csqrt(make(1 - x, -y)), above = csqrt(make(1 + x, y));
    return make(2 * atan2(creal(below), creal(above)),
                asinh(creal(above) * cimag(below) - cimag(above) * creal(below)));
}

double complex cacosh(double complex z) {
    const double complex w = cacos(z);
    return make(fabs(cimag(w)), copysign(creal(w), cimag(z)));
}

double complex casin(double complex z) {
    const double x = creal(z), y = cimag(z);
    if (x == 0 && isnan(y)) return z;
    if (is_large(z)) return make(atan2(x, fabs(y)), copysign(creal(clog(z)) + ln2, y));
    const double complex below = csqrt(make(1 - x, -y)), above = csqrt(make(1 + x, y));
    return make(atan2(x, creal(below) * creal(above) - cimag(below) * cimag(above)),
                asinh(creal(below) * cimag(above) - cimag(below) * creal(above)));
}

double complex casinh(double complex z) { return over_i(casin(times_i(z))); }

double complex catanh(double complex z) {
    const double x = fabs(creal(z)), y = cimag(z);
    if (isinf(x) || isinf(y))
        return make(copysign(0, creal(z)), isnan(y) ? y : copysign(half_pi, y));
    if (x == 0) return make(creal(z), atan(y));
    if (is_large(z)) {
        const double half_radius = hypot(x / 2, y / 2);
        return make(creal(z) / half_radius / half_radius / 4,
                    copysign(half_pi, y) - y / half_radius / half_radius / 4);
    }
    /* At the pole itself y * y could underflow. */
    const double re = x == 1 && fabs(y) < 1 ? (log(hypot(2, y)) - log(fabs(y))) / 2
                                            : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    return make(copysign(re, creal(z)), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

double complex catan(double complex z) { return over_i(catanh(times_i(z))); }

#define IN_FLOAT(name) \
    float complex name##f(float complex z) { return (float complex)name(z); }

// clang-format off
IN_FLOAT(cproj) IN_FLOAT(cexp)  IN_FLOAT(clog)  IN_FLOAT(csqrt)  IN_FLOAT(ccos)   IN_FLOAT(csin)
IN_FLOAT(ctan)  IN_FLOAT(ccosh) IN_FLOAT(csinh) IN_FLOAT(ctanh)  IN_FLOAT(cacos)  IN_FLOAT(casin)
IN_FLOAT(catan) IN_FLOAT(cacosh) IN_FLOAT(casinh) IN_FLOAT(catanh)

float cabsf(float complex z) { return (float)cabs(z); }
float cargf(float complex z) { return (float)carg(z); }
float complex cpowf(float complex z, float complex w) { return (float complex)cpow(z, w); }
// clang-format on
