/*
 * <complex.h>, with Annex G's special values. The inverse functions use Kahan's formulas, from
 * "Branch Cuts for Complex Elementary Functions".
 *
 * A function that has a usual case works it out before it looks for a rare one. So the compiler can
 * share that work between, say, the sine and the cosine of one angle.
 */
#include "real.h"

static const real half_pi = (real)1.57079632679489661923, ln2 = (real)0.69314718055994530942;

/* Beyond these, exp overflows; 1 is lost beside a square; and tanh rounds to 1. */
static const real largest_exponent = EITHER(709, 88), large = EITHER(0x1p30, 0x1p15F),
                  saturated = EITHER(22, 10);
static const real huge = EITHER(0x1p1000, 0x1p110F), tiny = 1 / EITHER(0x1p1000, 0x1p110F);

static complex_real times_i(complex_real z) { return make(-cimag(z), creal(z)); }
static complex_real over_i(complex_real z) { return make(cimag(z), -creal(z)); }
static bool is_large(complex_real z) { return fabs(creal(z)) > large || fabs(cimag(z)) > large; }

/* For the exponential and its kin. */
static bool is_usual(complex_real z) {
    return fabs(creal(z)) <= largest_exponent && isfinite(cimag(z));
}

/* factor * exp(x), which may be finite although exp(x) is not. */
static real times_exp(real factor, real x) {
    const real root = exp(x / 2);
    return x > largest_exponent ? factor * root * root : factor * exp(x);
}

real NAME(creal)(complex_real z) { return __real__ z; }
real NAME(cimag)(complex_real z) { return __imag__ z; }
complex_real NAME(conj)(complex_real z) { return make(creal(z), -cimag(z)); }
real NAME(cabs)(complex_real z) { return hypot(creal(z), cimag(z)); }
real NAME(carg)(complex_real z) { return atan2(cimag(z), creal(z)); }

complex_real NAME(cproj)(complex_real z) {
    return isinf(creal(z)) || isinf(cimag(z)) ? make(INFINITY, copysign(zero, cimag(z))) : z;
}

static RARE complex_real rare_exp(real x, real y) {
    if (y == 0) return make(exp(x), y);
    if (isinf(x) && !isfinite(y)) return x < 0 ? make(0, 0) : make(x, NAN);
    return make(times_exp(cos(y), x), times_exp(sin(y), x));
}

complex_real NAME(cexp)(complex_real z) {
    const real x = creal(z), y = cimag(z);
    const complex_real usual = make(exp(x) * cos(y), exp(x) * sin(y));
    return is_usual(z) ? usual : rare_exp(x, y);
}

complex_real NAME(clog)(complex_real z) {
    const real x = fabs(creal(z)), y = fabs(cimag(z)), most = fmax(x, y), least = fmin(x, y);
    if (most > half && most < 2 && x + y < 4)
        return make(log1p(fma(most - 1, most + 1, least * least)) / 2, carg(z));
    const real scale = most > huge ? 0x1p-2F : most < tiny ? 0x1p64F : 1;
    const real log_scale = most > huge ? -2 * ln2 : most < tiny ? 64 * ln2 : 0;
    return make(log(hypot(x * scale, y * scale)) - log_scale, carg(z));
}

static complex_real root_from(real x, real y, real greater) {
    const real lesser = fabs(y) / (2 * greater);
    return make(x < 0 ? lesser : greater, copysign(x < 0 ? greater : lesser, y));
}

static RARE complex_real rare_sqrt(real x, real y) {
    if (isinf(y)) return make(INFINITY, y);
    if (x == 0 && y == 0) return make(0, y);
    const real root_of_scale = fmax(fabs(x), fabs(y)) > 1 ? half : 0x1p32F,
               scale = root_of_scale * root_of_scale;
    return root_from(x, y,
                     sqrt((fabs(x) * scale + hypot(x * scale, y * scale)) / 2) / root_of_scale);
}

complex_real NAME(csqrt)(complex_real z) {
    const real x = creal(z), y = cimag(z), norm = x * x + y * y;
    return norm > tiny && norm < huge ? root_from(x, y, sqrt((fabs(x) + sqrt(norm)) / 2))
                                      : rare_sqrt(x, y);
}

complex_real NAME(cpow)(complex_real z, complex_real w) { return exp(w * log(z)); }

typedef struct {
    real sinh, cosh;
} hyperbolics;

static hyperbolics hyperbolics_of(real x) {
    const real growth = expm1(fabs(x)), decay = 1 / (growth + 1),
               odd = (growth + growth * decay) / 2;
    return (hyperbolics){copysign(odd, x), odd + decay};
}

/* Where x is so large that sinh and cosh are alike, or y is not finite. */
static RARE complex_real rare_cosh(real x, real y) {
    if (y == 0) return make(cosh(x), y * copysign(one, x));
    if (!isfinite(y)) return make(isinf(x) ? INFINITY : NAN, x == 0 ? 0 : NAN);
    return make(times_exp(cos(y) / 2, fabs(x)), times_exp(sin(y) * copysign(half, x), fabs(x)));
}

static RARE complex_real rare_sinh(real x, real y) {
    if (y == 0) return make(sinh(x), y);
    if (!isfinite(y)) return make(x == 0 || isinf(x) ? x : (real)NAN, NAN);
    return make(times_exp(cos(y) * copysign(half, x), fabs(x)), times_exp(sin(y) / 2, fabs(x)));
}

complex_real NAME(ccosh)(complex_real z) {
    const hyperbolics h = hyperbolics_of(creal(z));
    const complex_real usual = make(h.cosh * cos(cimag(z)), h.sinh * sin(cimag(z)));
    return is_usual(z) ? usual : rare_cosh(creal(z), cimag(z));
}

complex_real NAME(csinh)(complex_real z) {
    const hyperbolics h = hyperbolics_of(creal(z));
    const complex_real usual = make(h.sinh * cos(cimag(z)), h.cosh * sin(cimag(z)));
    return is_usual(z) ? usual : rare_sinh(creal(z), cimag(z));
}

complex_real NAME(ctanh)(complex_real z) {
    const real x = creal(z), y = cimag(z);
    if (y == 0) return make(tanh(x), y);
    if (!isfinite(y))
        return isinf(x) ? make(copysign(one, x), 0) : make(x == 0 ? x : (real)NAN, NAN);
    const real s = sin(y), c = cos(y);
    if (fabs(x) > saturated) return make(copysign(one, x), 4 * s * c * exp(-2 * fabs(x)));
    const hyperbolics h = hyperbolics_of(x);
    const real norm = h.sinh * h.sinh + c * c;
    return make(h.sinh * h.cosh / norm, s * c / norm);
}

complex_real NAME(ccos)(complex_real z) { return cosh(times_i(z)); }
complex_real NAME(csin)(complex_real z) { return over_i(sinh(times_i(z))); }
complex_real NAME(ctan)(complex_real z) { return over_i(tanh(times_i(z))); }

complex_real NAME(cacos)(complex_real z) {
    const real x = creal(z), y = cimag(z);
    if (x == 0 && isnan(y)) return make(half_pi, y);
    if (is_large(z)) return make(fabs(carg(z)), copysign(creal(log(z)) + ln2, -y));
    const complex_real below = sqrt(make(1 - x, -y)), above = sqrt(make(1 + x, y));
    return make(2 * atan2(creal(below), creal(above)),
                asinh(creal(above) * cimag(below) - cimag(above) * creal(below)));
}

complex_real NAME(cacosh)(complex_real z) {
    const complex_real w = acos(z);
    return make(fabs(cimag(w)), copysign(creal(w), cimag(z)));
}

complex_real NAME(casin)(complex_real z) {
    const real x = creal(z), y = cimag(z);
    if (x == 0 && isnan(y)) return z;
    if (is_large(z)) return make(atan2(x, fabs(y)), copysign(creal(log(z)) + ln2, y));
    const complex_real below = sqrt(make(1 - x, -y)), above = sqrt(make(1 + x, y));
    return make(atan2(x, creal(below) * creal(above) - cimag(below) * cimag(above)),
                asinh(creal(below) * cimag(above) - cimag(below) * creal(above)));
}

complex_real NAME(casinh)(complex_real z) { return over_i(asin(times_i(z))); }

complex_real NAME(catanh)(complex_real z) {
    const real x = fabs(creal(z)), y = cimag(z);
    if (isinf(x) || isinf(y))
        return make(copysign(zero, creal(z)), isnan(y) ? y : copysign(half_pi, y));
    if (x == 0) return make(creal(z), atan(y));
    if (is_large(z)) {
        const real half_radius = hypot(x / 2, y / 2);
        return make(creal(z) / half_radius / half_radius / 4,
                    copysign(half_pi, y) - y / half_radius / half_radius / 4);
    }
    /* At the pole itself y * y could underflow. */
    const real re = x == 1 && fabs(y) < 1 ? (log(hypot(2 * one, y)) - log(fabs(y))) / 2
                                          : log1p(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    return make(copysign(re, creal(z)), atan2(2 * y, (1 - x) * (1 + x) - y * y) / 2);
}

complex_real NAME(catan)(complex_real z) { return over_i(atanh(times_i(z))); }
