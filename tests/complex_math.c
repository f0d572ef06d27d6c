/* <complex.h> against the host's, on the branch cuts, the special values and the extremes. */
#include "support.h"

#include <complex.h>
#include <float.h>
#include <math.h>

// clang-format off
#define FUNCTIONS(X)                                                                   \
    X(cexp) X(clog) X(csqrt) X(cproj) X(carg) X(cabs) X(ccos) X(csin) X(ctan) X(ccosh) \
    X(csinh) X(ctanh) X(cacos) X(casin) X(catan) X(cacosh) X(casinh) X(catanh)
// clang-format on
#define AS_NAME(name) #name,
#define IN_DOUBLE(name) *out++ = name(z[i]);
#define IN_FLOAT(name) *out++ = name##f((float complex)z[i]);

static const char *const names[] = {FUNCTIONS(AS_NAME) "cpow"};
enum { RESULTS = COUNT_OF(names) };

WEFT_FOR(evaluate, (i), (const double complex *, z), (bool, in_float),
         (double complex *, results)) {
    double complex *out = results + i * RESULTS;
    /* A power magnifies its logarithm's rounding, so it gets only moderate values. */
    const double complex base = cabs(z[i]) > 0.1 && cabs(z[i]) < 10 ? z[i] : 2;
    if (in_float) {
        FUNCTIONS(IN_FLOAT)
        *out = cpowf((float complex)base, 0.5F + 0.25F * I);
    } else {
        FUNCTIONS(IN_DOUBLE)
        *out = cpow(base, 0.5 + 0.25 * I);
    }
}

/* Annex G leaves some signs open where the argument is not finite. */
static bool part_agrees(double got, double wanted, double slack, double complex at) {
    if (isnan(wanted) || isnan(got)) return isnan(wanted) && isnan(got);
    const bool finite = isfinite(creal(at)) && isfinite(cimag(at));
    if (isnan(creal(at)) || isnan(cimag(at)) || (!finite && (wanted == 0 || isinf(wanted)))) {
        got = fabs(got);
        wanted = fabs(wanted);
    }
    if (got == wanted) return !signbit(got) == !signbit(wanted);
    return isfinite(wanted) && fabs(got - wanted) <= slack;
}

static void check(const double complex *z, int count, bool in_float) {
    double complex *wanted = host_array(count, RESULTS * sizeof *z),
                   *got = device_array(count, RESULTS * sizeof *z);
    weft_for(weft_seq, weft_range(count), evaluate, z, in_float, wanted);
    weft_for(weft_par, weft_range(count), evaluate, uploaded(z, count, sizeof *z), in_float, got);
    got = downloaded(got, count, RESULTS * sizeof *z);
    int wrong = 0;
    for (int k = 0; k < count * RESULTS; k++) {
        const double complex at = in_float ? (float complex)z[k / RESULTS] : z[k / RESULTS];
        const double re = creal(wanted[k]), im = cimag(wanted[k]);
        const double size = fmax(isfinite(re) ? fabs(re) : 0, isfinite(im) ? fabs(im) : 0);
        const double slack =
            16 * (in_float ? FLT_EPSILON * fmax(size, FLT_MIN) : DBL_EPSILON * fmax(size, DBL_MIN));
        if (part_agrees(creal(got[k]), re, slack, at) && part_agrees(cimag(got[k]), im, slack, at))
            continue;
        print_error("%s(%.17g, %.17g) is (%.17g, %.17g), but the host has (%.17g, %.17g)\n",
                    names[k % RESULTS], creal(at), cimag(at), creal(got[k]), cimag(got[k]), re, im);
        wrong++;
    }
    assert_int_equal(wrong, 0);
}

TEST(special_values_match) {
    const double parts[] = {0,  1e-310, 1e-200, 1e-9, 0.5,   1 - 0x1p-53, 1,        1 + 0x1p-52, 2,
                            30, 710,    1e9,    1e10, 1e200, DBL_MAX,     INFINITY, NAN};
    enum { SIGNED = 2 * COUNT_OF(parts) };
    double complex z[SIGNED * SIGNED];
    for (int k = 0; k < COUNT_OF(z); k++) {
        const int re = k / SIGNED, im = k % SIGNED;
        z[k] = __builtin_complex(copysign(parts[re / 2], re % 2 ? -1 : 1),
                                 copysign(parts[im / 2], im % 2 ? -1 : 1));
    }
    check(z, COUNT_OF(z), false);
    check(z, COUNT_OF(z), true);
}

static double random_part(void) {
    return ldexp((double)random_in(-1000000, 1000000), (int)random_in(-28, -14));
}

TEST(random_values_match) {
    double complex z[5000];
    for (int k = 0; k < COUNT_OF(z); k++) z[k] = __builtin_complex(random_part(), random_part());
    check(z, COUNT_OF(z), false);
    check(z, COUNT_OF(z), true);
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(special_values_match), CASE(random_values_match)};
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
