/* C that a GPU's compiler would get wrong without weftcc's help. Each must match the host. */
#include "support.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>

enum { N = 200, MOST_RESULTS = 64 };

typedef double results[MOST_RESULTS];

/* `tolerance` is relative to the larger of 1 and the host's value. */
#define MATCHES_HOST(name, tolerance)                                                         \
    static void compute_##name(int64_t i, double x, double *out);                             \
    WEFT_FOR(name, (i), (double, step), (results *, out)) {                                   \
        compute_##name(i, step *(double)(i + 1), out[i]);                                     \
    }                                                                                         \
    TEST(name) {                                                                              \
        results *wanted = host_array(N, sizeof *wanted), *got = device_array(N, sizeof *got); \
        weft_for(weft_seq, weft_range(N), name, 0.00487, wanted);                             \
        weft_for(weft_par, weft_range(N), name, 0.00487, got);                                \
        compare(downloaded(got, N, sizeof *got), wanted, tolerance);                          \
    }                                                                                         \
    static void compute_##name(int64_t i WEFT_UNUSED, double x WEFT_UNUSED, double *out)

static void compare(results *got, results *wanted, double tolerance) {
    for (int i = 0; i < N; i++)
        for (int k = 0; k < MOST_RESULTS; k++)
            if (!(fabs(got[i][k] - wanted[i][k]) <= tolerance * fmax(1, fabs(wanted[i][k]))))
                fail_msg("item %d, result %d: %.17g, but the host has %.17g", i, k, got[i][k],
                         wanted[i][k]);
}

#define MATH(f, x, y)                                                                            \
    sin##f(x), cos##f(x), tan##f(x), asin##f(x), acos##f(x), atan##f(x), sinh##f(x), cosh##f(x), \
        tanh##f(x), asinh##f(x), acosh##f(y), atanh##f(x), exp##f(x), exp2##f(x), expm1##f(x),   \
        log##f(x), log2##f(x), log10##f(x), log1p##f(x), logb##f(x), ilogb##f(x), cbrt##f(x),    \
        erf##f(x), erfc##f(x), lgamma##f(y), tgamma##f(x), pow##f(x, y), atan2##f(x, y),         \
        hypot##f(x, y), fdim##f(y, x), fmin##f(x, y), fmax##f(x, y), fma##f(x, y, x),            \
        copysign##f(x, -(y)), nextafter##f(x, y), ldexp##f(x, 5), scalbn##f(y, -3), floor##f(y), \
        ceil##f(y), trunc##f(y), round##f(y), rint##f(y), nearbyint##f(y), (double)lround##f(y), \
        (double)llrint##f(y), fabs##f(-(x)), sin##f((y) * 65536)

MATCHES_HOST(double_math, 1e-14) {
    const double y = 1 + (double)i / 16;
    int exponent, quotient;
    double whole;
    const double all[] = {MATH(, x, y), frexp(y, &exponent), modf(y, &whole),
                          remquo(y, x, &quotient), jn(3, x)};
    memcpy(out, all, sizeof all);
    out[MOST_RESULTS - 1] = 1000 * exponent + 10 * whole + quotient % 8;
}

MATCHES_HOST(float_math, 2e-6) {
    const float small = (float)x, y = 1 + (float)i / 16;
    const double all[] = {MATH(f, small, y)};
    memcpy(out, all, sizeof all);
}

MATCHES_HOST(correctly_rounded_math, 0) {
    out[0] = fmod(x * 1e18, 0.7);
    out[1] = fmodf((float)x * 1e9F, 0.7F);
    out[2] = sqrtf((float)x);
    out[3] = sqrt(x);
    out[4] = 1e20F * sqrtf((float)x * 1e-40F);
    out[5] = 3.0F / (float)x;
    out[6] = remainder(x * 1e9, 0.3);
    out[7] = round(i % 2 ? 0.49999999999999994 : 4503599627370497.0);
}

MATCHES_HOST(complex_arithmetic, 1e-6) {
    const double complex z = x + 2 * I, w = 3 - x * I,
                         infinite = __builtin_complex(x / 0.0, (double)NAN);
    const float complex f = (float complex)z, g = (float complex)w;
    const double complex all[] = {
        z * w, z / w, z * 1e200 / (w * 1e200), f * g, f / g, cabs(z), cabsf(f), z / infinite};
    memcpy(out, all, sizeof all);
    out[20] = isinf(cabs(infinite * w)) != 0;
    out[21] = isinf(creal(z / (w - w))) != 0;
}

typedef struct {
    double v[5];
    char tag[3];
} record;

__attribute__((noinline)) static record bump(record r, int by) {
    r.v[by % 5] += by;
    r.tag[by % 3]++;
    return r;
}

static double halve(double x) { return x / 2; }
static double größe(double x) { return x * x; }

MATCHES_HOST(calls_and_tables, 1e-15) {
    static const struct {
        const char *name;
        double (*function)(double);
    } table[] = {{"halve", halve}, {"size", größe}};
    const record before = {{x, 1, 2, 3, 4}, "ab"}, after = bump(before, (int)i);
    static const char *const names[] = {"lead", "tin", "zinc"};
    static double (*const rounders[])(double) = {floor, ceil, fabs, round};
    out[4] = names[i % 3][2] + rounders[i % 4](-9 * x) + scalbln(x, i % 5) + !!isnan(nan(""));
    const int length = 4;
    double fixed[length];
    for (int k = 0; k < length; k++) fixed[k] = x * k;
    out[0] = before.v[i % 5] + 100 * after.v[i % 5] + after.tag[i % 3];
    out[1] = table[i % 2].function(x) + table[i % 2].name[i % 4];
    out[2] = fixed[i % length];
    out[3] = (double)(uint64_t)(((__uint128_t)0x9e3779b97f4a7c15 * (uint64_t)(i + 1) << 20) /
                                    (uint64_t)(i + 3) >>
                                50);
}

static double offset_in(const char *text, const void *found) {
    return found ? (double)((const char *)found - text) : -1;
}

static int sign(int order) { return (order > 0) - (order < 0); }

// NOLINTBEGIN(clang-analyzer-security.insecureAPI.strcpy): these calls are what is tested
MATCHES_HOST(strings, 0) {
    static const char words[] = "warp\xe9 and weft, weft and warp";
    const char *text = words + i % 30, *other = words + i % 7 * 4;
    const int letter = (unsigned char)words[i % (int64_t)sizeof words];
    const size_t count = (size_t)i % 6;
    char line[96];
    memset(line, 'x', sizeof line);
    strncat(strcat(strcpy(line, text), other), other, count);
    strncpy(line + 80, text, 2 * count);
    for (int k = 0; k < 96; k++) out[0] += (k + 1) * line[k];
    const double all[] = {(double)strlen(text),
                          (double)strnlen(text, count),
                          sign(strcmp(text, other)),
                          sign(strncmp(text, other, count)),
                          sign(memcmp(line, other, count)),
                          offset_in(text, strchr(text, letter)),
                          offset_in(text, strrchr(text, letter)),
                          offset_in(line, memchr(line, letter, 2 * count)),
                          offset_in(text, strstr(text, other + 5)),
                          offset_in(text, strpbrk(text, ",\xe9")),
                          (double)strspn(text, "warp "),
                          (double)strcspn(text, other)};
    memcpy(out + 1, all, sizeof all);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.strcpy)

__attribute__((noinline)) static void add_to(atomic_int *counter, int amount) {
    *counter += amount;
}

MATCHES_HOST(atomics_on_locals, 0) {
    atomic_int direct = 0, passed = 0;
    for (int k = 0; k < i % 9; k++) {
        direct += k;
        add_to(&passed, 2 * k);
    }
    out[0] = direct;
    out[1] = passed;
    out[2] = atomic_compare_exchange_strong(&passed, &(int){6}, -1) + passed;
}

typedef struct {
    atomic_int lock;
    int guarded;
    _Atomic uint8_t bytes[4];
    _Atomic int16_t halves[2];
    _Atomic uint64_t bits, down;
    _Atomic double real;
    int with_openmp;
} counters;

WEFT_FOR(contend, (i), (counters *, c)) {
    for (bool done = false; !done;) {
        if (atomic_exchange_explicit(&c->lock, 1, memory_order_acquire)) continue;
        c->guarded++;
        atomic_fetch_sub(&c->lock, 0);
        atomic_store_explicit(&c->lock, 0, memory_order_release);
        done = true;
    }
    c->bytes[i % 4] += 1;
    c->halves[i % 2] -= 3;
    c->bits |= 1ULL << i % 64;
    c->down -= 2;
    c->real += 0.5;
#pragma omp atomic
    c->with_openmp += 1;
}

TEST(atomics_keep_their_ordering) {
    enum { ITEMS = 6400 };
    counters *c = device_array(1, sizeof *c);
    weft_for(weft_par, weft_range(ITEMS), contend, c);
    c = downloaded(c, 1, sizeof *c);
    assert_int_equal(c->guarded, ITEMS);
    assert_int_equal(c->with_openmp, ITEMS);
    for (int k = 0; k < 4; k++)
        assert_true(c->bytes[k] == ITEMS / 4 % 256 && c->halves[k % 2] == -3 * ITEMS / 2);
    assert_true(c->bits == UINT64_MAX && c->down == (uint64_t)-2 * ITEMS && c->real == 0.5 * ITEMS);
}

WEFT_FOR(say, (i), (double, x)) {
    if (i != 5) return;
    const char local[] = {'o', (char)('f' + i), 0};
    printf("%d %ld %lld %#x %c %s %5.2f %lg 100%%\n", -(int)i, -6L, 1LL << 40, 255U, 'z', local, x,
           x);
    printf("%zu %td %jd %hhd %hhu %hd %d\n", (size_t)1 << 33, (ptrdiff_t)-7, (intmax_t)1 << 34,
           (signed char)(i - 9), (unsigned char)200, (short)-2, (int)i);
    printf("plain %%\n");
    puts("100% puts");
}

/* The child never waits, so this also shows that output is not lost at exit. */
TEST(printf_reads_every_size) {
    assert_string_equal(run_self("", "say")->text,
                        "-5 -6 1099511627776 0xff z ok  1.25 1.25 100%\n8589934592 -7 17179869184 "
                        "-4 200 -2 5\nplain %\n100% puts\n");
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return weft_for(weft_par, weft_range(9), say, 1.25);
    const struct CMUnitTest tests[] = {
        CASE(double_math),
        CASE(float_math),
        CASE(correctly_rounded_math),
        CASE(complex_arithmetic),
        CASE(calls_and_tables),
        CASE(strings),
        CASE(atomics_on_locals),
        CASE(atomics_keep_their_ordering),
        CASE(printf_reads_every_size),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
