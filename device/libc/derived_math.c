/* What not every vendor's <math.h> has, built on what all do. */
#include <math.h>
#include <stdbool.h>

/* Both kinds of Bessel function satisfy f(k+1) = 2k/x f(k) - f(k-1). */
static double recur_upwards(unsigned order, double x, double below, double at) {
    for (unsigned k = 1; k < order && !isinf(at); k++) {
        const double above = 2.0 * k / x * at - below;
        below = at;
        at = above;
    }
    return at;
}

/*
 * Upwards is unstable once J falls with its order. So this goes down the ratios J(k) / J(k-1), from
 * far enough above for their start not to matter, and anchors their product at J0 or J1, which are
 * never both near a zero.
 */
static double recur_downwards(unsigned order, double x) {
    double ratio = 0, product = 1;
    for (unsigned k = order + 20 + (unsigned)sqrt(40.0 * order); k > 1; k--) {
        ratio = x / (2.0 * k - x * ratio);
        if (k <= order) product *= ratio;
    }
    const double zeroth = j0(x), first = j1(x);
    return product * (fabs(first) > fabs(zeroth) ? first : zeroth * x / (2 - x * ratio));
}

static unsigned magnitude(int order) { return order < 0 ? -(unsigned)order : (unsigned)order; }

double jn(int order, double x) {
    const unsigned n = magnitude(order);
    const bool negated = n % 2 && (order < 0) != !!signbit(x);
    x = fabs(x);
    const double j = n == 0   ? j0(x)
                     : x >= n ? recur_upwards(n, x, j0(x), j1(x))
                              : recur_downwards(n, x);
    return negated ? -j : j;
}

double yn(int order, double x) {
    const double y = order == 0 ? y0(x) : recur_upwards(magnitude(order), x, y0(x), y1(x));
    return order < 0 && order % 2 ? -y : y;
}

float jnf(int order, float x) { return (float)jn(order, x); }
float ynf(int order, float x) { return (float)yn(order, x); }

/* weftcc calls these for nexttoward, when its long double was a double all along. */
double weft_gpu_nexttoward(double x, double toward) { return nextafter(x, toward); }

float weft_gpu_nexttowardf(float x, double toward) {
    return nextafterf(x, x < toward ? INFINITY : x > toward ? -INFINITY : (float)toward);
}
