/*
 * The helpers that clang calls for complex products and quotients, following C's Annex G. They are
 * compiled for the host's triple like user code, since complex values travel by the host's ABI.
 */
#include "real.h"

static bool is_infinite(real re, real im) { return isinf(re) || isinf(im); }
static bool is_finite(real re, real im) { return isfinite(re) && isfinite(im); }

/* An infinite value's direction: each part becomes 1 or 0, with its sign. */
static real direction(real part) { return copysign(isinf(part) ? one : zero, part); }
static real without_nan(real part) { return isnan(part) ? copysign(zero, part) : part; }
static complex_real scaled(real scale, real re, real im) { return make(scale * re, scale * im); }

static RARE complex_real recover_quotient(real a, real b, real c, real d) {
    if (c == 0 && d == 0) return scaled(copysign((real)INFINITY, c), a, b);
    if (is_infinite(a, b) && is_finite(c, d))
        return scaled(INFINITY, direction(a) * c + direction(b) * d,
                      direction(b) * c - direction(a) * d);
    if (is_infinite(c, d) && is_finite(a, b))
        return scaled(0, a * direction(c) + b * direction(d), b * direction(c) - a * direction(d));
    return make(NAN, NAN);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compiler chose these names

/* clang multiplies in line, and comes here only if both parts are NaN. */
RARE complex_real EITHER(__muldc3, __mulsc3)(real a, real b, real c, real d) {
    const real re = a * c - b * d, im = a * d + b * c;
    if (!isnan(re) || !isnan(im)) return make(re, im);
    const bool left = is_infinite(a, b), right = is_infinite(c, d);
    if (!left && !right && !is_infinite(a * c, b * d) && !is_infinite(a * d, b * c))
        return make(re, im);
    a = left ? direction(a) : without_nan(a);
    b = left ? direction(b) : without_nan(b);
    c = right ? direction(c) : without_nan(c);
    d = right ? direction(d) : without_nan(d);
    return scaled(INFINITY, a * c - b * d, a * d + b * c);
}

/* Smith's method, which divides through by the larger part of the divisor to avoid overflow. */
complex_real EITHER(__divdc3, __divsc3)(real a, real b, real c, real d) {
    const bool real_leads = fabs(c) >= fabs(d);
    const real larger = real_leads ? c : d, smaller = real_leads ? d : c;
    const real ratio = smaller / larger, norm = larger + smaller * ratio;
    const real re = ((real_leads ? a : b) + (real_leads ? b : a) * ratio) / norm;
    const real im = ((real_leads ? b : -a) + (real_leads ? -a : b) * ratio) / norm;
    return isnan(re) && isnan(im) ? recover_quotient(a, b, c, d) : make(re, im);
}

// NOLINTEND(bugprone-reserved-identifier)
