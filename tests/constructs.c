/* C that a GPU's compiler would get wrong without weftcc's help. Each must match the host. */
#include "differential.h"

#include <complex.h>
#include <float.h>
#include <inttypes.h>
#include <stdatomic.h>

#define MATH(f, x, y)                                                                              \
    sin##f(x), cos##f(x), tan##f(x), asin##f(x), acos##f(x), atan##f(x), sinh##f(x), cosh##f(x),   \
        tanh##f(x), asinh##f(x), acosh##f(y), atanh##f(x), exp##f(x), exp2##f(x), expm1##f(x),     \
        log##f(x), log2##f(x), log10##f(x), log1p##f(x), logb##f(x), ilogb##f(x), cbrt##f(x),      \
        erf##f(x), erfc##f(x), lgamma##f(y), tgamma##f(x), pow##f(x, y), atan2##f(x, y),           \
        hypot##f(x, y), fdim##f(y, x), fmin##f(x, y), fmax##f(x, y), fma##f(x, y, x),              \
        copysign##f(x, -(y)), nextafter##f(x, y), ldexp##f(x, 5), scalbn##f(y, -3), floor##f(y),   \
        ceil##f(y), trunc##f(y), round##f(y), rint##f(y), nearbyint##f(y), (double)lround##f(y),   \
        (double)llrint##f(y), fabs##f(-(x)), sin##f((y) * 65536), exp10##f(x), j0##f(y), j1##f(y), \
        y0##f(y), y1##f(y), jn##f((int)i % 9 - 2, y), yn##f((int)i % 5 - 1, y),                    \
        scalbln##f(x, i % 7), (double)lrint##f(y), (double)llround##f(y), fmod##f(y, (x) + 1),     \
        remainder##f(y, 0.75), sqrt##f(y), fpclassify(1 / ((y) - 2)), !!isfinite(1 / ((y) - 2)),   \
        !!isnormal((y) - 2), !!signbit(2 - (y)), isgreater(x, y), isunordered(x, nan##f(""))

MATCHES_HOST(double_math, 1e-14) {
    const double y = 1 + (double)i / 16;
    int exponent, quotient;
    double whole;
    const double all[] = {MATH(, x, y), frexp(y, &exponent), modf(y, &whole),
                          remquo(y, x, &quotient), jn(3, x)};
    sincos(y, &out[MOST_RESULTS - 2], &out[MOST_RESULTS - 3]);
    memcpy(out, all, sizeof all);
    out[MOST_RESULTS - 1] = 1000 * exponent + 10 * whole + quotient % 8;
}

MATCHES_HOST(float_math, 2e-6) {
    const float small = (float)x, y = 1 + (float)i / 16;
    int exponent, quotient;
    float whole, sine, cosine;
    sincosf(y, &sine, &cosine);
    const double all[] = {MATH(f, small, y),
                          frexpf(y, &exponent),
                          modff(y, &whole),
                          remquof(y, 0.75F, &quotient),
                          sine,
                          cosine};
    memcpy(out, all, sizeof all);
    out[MOST_RESULTS - 1] = 1000 * exponent + 10 * (double)whole + quotient % 8;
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
    out[8] = nexttoward(x, 0.5);
    out[9] = nexttowardf((float)x, x);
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

__attribute__((noinline)) static double integrate(double (*f)(double), double to) {
    return to * (f(0) + 4 * f(to / 2) + f(to)) / 6;
}

typedef double rule(double (*)(double), double);
static double at_end(double (*f)(double), double to) { return f(to); }

MATCHES_HOST(function_pointers, 1e-15) {
    double (*local[3])(double) = {halve, größe, i % 2 ? sqrt : halve};
    local[i % 2] = fabs;
    out[0] = integrate(i % 3 ? halve : größe, x) + integrate(sin, x);
    out[1] = local[i % 3](x);
    static rule *const rules[] = {integrate, at_end};
    out[2] = rules[i % 2](halve, x) + (rules[i % 3 / 2] == at_end);
}

/* AMD's own layout would put `wide` at 8. */
typedef struct {
    long narrow;
    __int128_t wide;
    int after;
} mixed;

MATCHES_HOST(wide_integers, 0) {
    static const mixed table[] = {{1, (__int128_t)2 << 70, 3}, {4, -5, 6}, {7, 8, 9}};
    mixed local[3] = {table[i % 3], table[2]};
    local[i % 2].after += (int)i;
    int after;
    memcpy(&after, (char *)local + offsetof(mixed, after), sizeof after);
    out[0] = after;
    out[1] = (double)(int64_t)(table[i % 3].wide >> 64) + local[i % 3].after;
    out[2] = (double)(abs(50 - (int)i) + labs(7 - i) + llabs(-i) + imaxabs(i - 9));
}

static double trace_of(int n, double (*matrix)[n]) {
    double sum = 0;
    for (int k = 0; k < n; k++) sum += matrix[k][k];
    return sum;
}

MATCHES_HOST(variable_length_arrays, 0) {
    const int n = 1 + (int)i % 7;
    double(*matrix)[n] = (void *)(out + 2);
    for (int row = 0; row < n; row++)
        for (int column = 0; column < n; column++) matrix[row][column] = 10 * row + column;
    __builtin_prefetch(matrix[n - 1]);
    out[0] = trace_of(n, matrix);
    out[1] = (double)sizeof *matrix;
}

// NOLINTBEGIN(misc-no-recursion): this is what is tested
static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static double descend(int depth, double x);
static double ascend(int depth, double x) { return depth ? descend(depth - 1, x) / 2 + x : x; }
static double descend(int depth, double x) { return depth ? 1 - ascend(depth - 1, x + 1) : 0; }

static record fold(record r, int depth) {
    if (depth == 0) return r;
    record inner = fold(bump(r, depth), depth - 1);
    inner.v[0] += r.v[depth % 5];
    return inner;
}

static int countdown(int n);
static int stop(int n) { return n; }
static int (*const steps[])(int) = {stop, countdown};
static int countdown(int n) { return 2 + steps[n > 1](n - 1) % 1000; }
// NOLINTEND(misc-no-recursion)

MATCHES_HOST(recursion, 1e-15) {
    out[0] = fibonacci((int)i % 12);
    out[1] = ascend((int)i % 50, x);
    const record folded = fold((record){{x, 1, 2, 3, 4}, "ab"}, (int)i % 9);
    memcpy(out + 2, folded.v, sizeof folded.v);
    out[7] = countdown((int)i % 40);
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
    memmove(line + i % 5, line + 2, 3 * count);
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

WEFT_FOR(count_down, (n), (const double *, x), (double *, sums)) {
    double forward = 0, backward = 0;
    const double *next = x;
    for (int64_t left = n; left > 0; left--, next += 2) forward += *next;
    for (size_t k = (size_t)n - 1; k < (size_t)n; k--) backward += x[k];
    sums[n] = forward + backward;
}

#define SQUEEZED(name, alignment)                                \
    typedef struct __attribute__((packed, aligned(alignment))) { \
        double wide;                                             \
        float narrow;                                            \
    } name
SQUEEZED(in_bytes, 1);
SQUEEZED(in_halves, 2);
SQUEEZED(in_words, 4);

WEFT_FOR(fill_squeezed, (i), (in_bytes *, a), (in_halves *, b), (in_words *, c)) {
    a[i].wide += 1.1, b[i].wide += 1.2, c[i].wide += 1.3;
    a[i].narrow += 1.1F, b[i].narrow += 1.2F;
}

TEST(reals_are_stored_in_pieces) {
    in_bytes *a = device_array(1, sizeof *a);
    in_halves *b = device_array(1, sizeof *b);
    in_words *c = device_array(1, sizeof *c);
    weft_for(weft_par, weft_range(1), fill_squeezed, a, b, c);
    a = downloaded(a, 1, sizeof *a);
    b = downloaded(b, 1, sizeof *b);
    c = downloaded(c, 1, sizeof *c);
    assert_true(a->wide == 1.1 && b->wide == 1.2 && c->wide == 1.3);
    assert_true(a->narrow == 1.1F && b->narrow == 1.2F);
}

TEST(loops_stop_when_their_counters_wrap) {
    enum { MOST = 200, READ = 2 * MOST };
    double *x = device_array(READ, sizeof *x), *sums = device_array(MOST, sizeof *sums);
    weft_fill(weft_par, x, READ, 1.0);
    weft_for(weft_par, weft_range(MOST), count_down, x, sums);
    sums = downloaded(sums, MOST, sizeof *sums);
    for (int n = 0; n < MOST; n++) assert_true(sums[n] == 2 * n);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(double_math),
        CASE(float_math),
        CASE(correctly_rounded_math),
        CASE(complex_arithmetic),
        CASE(calls_and_tables),
        CASE(function_pointers),
        CASE(wide_integers),
        CASE(variable_length_arrays),
        CASE(recursion),
        CASE(strings),
        CASE(atomics_on_locals),
        CASE(atomics_keep_their_ordering),
        CASE(loops_stop_when_their_counters_wrap),
        CASE(reals_are_stored_in_pieces),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
