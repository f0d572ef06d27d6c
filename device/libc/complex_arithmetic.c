/*
 * The helpers that clang calls for complex products and quotients, following C's Annex G. They are
 * compiled for the host's triple like user code, since complex values travel by the host's ABI.
 */
#include <stdbool.h>

typedef double _Complex complex_double;
typedef float _Complex complex_float;

static bool is_infinite(double re, double im) { return __builtin_isinf(re) || __builtin_isinf(im); }
static bool is_finite(double re, double im) {
    return __builtin_isfinite(re) && __builtin_isfinite(im);
}

/* An infinite value's direction: each part becomes 1 or 0, with its sign. */
static double direction(double part) {
    return __builtin_copysign(__builtin_isinf(part) ? 1 : 0, part);
}
static double without_nan(double part) {
    return __builtin_isnan(part) ? __builtin_copysign(0, part) : part;
}

static complex_double scaled(double scale, double re, double im) {
    return __builtin_complex(scale * re, scale * im);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chose these names

complex_double __muldc3(double a, double b, double c, double d) {
    const double re = a * c - b * d, im = a * d + b * c;
    if (!__builtin_isnan(re) || !__builtin_isnan(im)) return __builtin_complex(re, im);
    const bool left = is_infinite(a, b), right = is_infinite(c, d);
    if (!left && !right && !is_infinite(a * c, b * d) && !is_infinite(a * d, b * c))
        return __builtin_complex(re, im);
    a = left ? direction(a) : without_nan(a);
    b = left ? direction(b) : without_nan(b);
    c = right ? direction(c) : without_nan(c);
    d = right ? direction(d) : without_nan(d);
    return scaled(__builtin_inf(), a * c - b * d, a * d + b * c);
}

/* Smith's method, which divides through by the larger part of the divisor to avoid overflow. */
complex_double __divdc3(double a, double b, double c, double d) {
    const bool real_leads = __builtin_fabs(c) >= __builtin_fabs(d);
    const double ratio = real_leads ? d / c : c / d,
                 norm = real_leads ? c + d * ratio : c * ratio + d;
    const double re = (real_leads ? a + b * ratio : a * ratio + b) / norm;
    const double im = (real_leads ? b - a * ratio : b * ratio - a) / norm;
    if (!__builtin_isnan(re) || !__builtin_isnan(im)) return __builtin_complex(re, im);
    if (c == 0 && d == 0) return scaled(__builtin_copysign(__builtin_inf(), c), a, b);
    if (is_infinite(a, b) && is_finite(c, d))
        return scaled(__builtin_inf(), direction(a) * c + direction(b) * d,
                      direction(b) * c - direction(a) * d);
    if (is_infinite(c, d) && is_finite(a, b))
        return scaled(0, a * direction(c) + b * direction(d), b * direction(c) - a * direction(d));
    return __builtin_complex(re, im);
}

complex_float __mulsc3(float a, float b, float c, float d) {
    return (complex_float)__muldc3(a, b, c, d);
}
complex_float __divsc3(float a, float b, float c, float d) {
    return (complex_float)__divdc3(a, b, c, d);
}

// NOLINTEND(bugprone-reserved-identifier)
