#include "problem.h"
#include "../harness.h"
#include "../random.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const size_t sizes[] = {1, 4, 8, 4, 8, 16, sizeof(quad)};

/* In [0, 1), unless it is wide. */
static double fraction_at(int64_t i, int64_t count, spread data) {
    const double u = fraction_of(random_bits((uint64_t)i + 1)), fourth = u * u * u * u;
    switch (data) {
    case SORTED: return (double)i / (double)count;
    case REVERSED: return (double)(count - 1 - i) / (double)count;
    case CONSTANT: return 0.25;
    case SKEWED: return fourth * fourth * fourth * fourth;
    case WIDE: return ldexp(u, (int)((random_bits(~(uint64_t)i) >> 32) % 1990) - 1000);
    default: return u;
    }
}

static void set(void *array, element_type type, int64_t i, double fraction) {
    if (type == U8) ((uint8_t *)array)[i] = (uint8_t)(fraction * 0x1p8);
    else if (type == U32) ((uint32_t *)array)[i] = (uint32_t)(fraction * 0x1p32);
    else if (type == U64)
        ((uint64_t *)array)[i] =
            (uint64_t)(fraction * 0x1p64) | (uint64_t)(fraction * 0x1p52) % 4096;
    else if (type == F32) ((float *)array)[i] = (float)fraction;
    else ((double *)array)[i] = fraction;
}

/* Of a larger element, its last double. */
static long double get(const void *array, element_type type, int64_t i) {
    if (type == U8) return ((const uint8_t *)array)[i];
    if (type == U32) return ((const uint32_t *)array)[i];
    if (type == U64) return ((const uint64_t *)array)[i];
    if (type == F32) return ((const float *)array)[i];
    return ((const double *)array)[(i + 1) * (int64_t)(sizes[type] / sizeof(double)) - 1];
}

static bool has_bins(const bench_call *c) { return c->algorithm <= TOKENS; }
static bool is_sort(const bench_call *c) {
    return c->algorithm == SORT || c->algorithm == SORT_BY_KEY;
}

problem make_problem(const bench_call *c, spread data) {
    const size_t n = (size_t)c->count, size = sizes[c->type], length = (size_t)c->length;
    problem p = {.x_bytes = n * (has_bins(c) ? sizeof(int) : size), .y_bytes = length * size + 1};
    if (c->algorithm == SORT_BY_KEY) p.x_bytes += n * sizeof(uint32_t);
    p.out_bytes = c->algorithm >= PLAIN_SUM     ? 1
                  : c->algorithm <= COLUMN_SUMS ? length * size
                                                : p.x_bytes;
    p.x = host_array(p.x_bytes);
    p.y = memset(host_array(p.y_bytes), 0, p.y_bytes);
    for (int64_t i = 0; i < c->count; i++) {
        const double f = fraction_at(i, c->count, data);
        if (has_bins(c)) ((int *)p.x)[i] = (int)(f * (double)length);
        else set(p.x, c->type, i, c->algorithm == UNIQUE ? f < 0.5 : f);
        if (c->algorithm == SORT_BY_KEY) ((uint32_t *)((char *)p.x + n * size))[i] = (uint32_t)i;
    }
    for (int64_t j = 0; c->algorithm == SEARCH && j < c->length; j++)
        set(p.y, F64, j, (double)j / (double)length);
    return p;
}

static bool are_bins_right(const problem *p, const bench_call *c, const void *out) {
    double *wanted = memset(host_array((size_t)c->length * sizeof *wanted), 0,
                            (size_t)c->length * sizeof *wanted);
    for (int64_t i = 0; i < c->count / c->length * c->length && c->algorithm == COLUMN_SUMS; i++)
        wanted[i % c->length] += ((const double *)p->x)[i];
    for (int64_t i = 0; i < c->count && has_bins(c); i++) {
        double *bin = &wanted[((const int *)p->x)[i]];
        *bin = c->algorithm == ATOMIC_MAX ? (double)i : c->algorithm == TOKENS ? 1 : *bin + 1;
    }
    bool right = true;
    for (int64_t j = 0; j < c->length; j++)
        right &= fabsl(get(out, c->type, j) - wanted[j]) <= 1e-11 * wanted[j];
    free(wanted);
    return right;
}

static bool is_selected(const problem *p, const bench_call *c, const void *out) {
    int64_t kept = 0;
    for (int64_t i = 0; i < c->count; i++) {
        const long double x = get(p->x, c->type, i);
        const bool passes = c->algorithm == UNIQUE ? i == 0 || x != get(p->x, F64, i - 1) : x < 0.5;
        const int64_t place = passes ? kept++ : c->kept + i - kept;
        if ((passes || c->algorithm == PARTITION) &&
            (place >= c->count || get(out, c->type, place) != x))
            return false;
    }
    return kept == c->kept;
}

static uint64_t digest(const void *array, size_t size, int64_t i) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array + (size_t)i * size, size);
    return random_bits(bits);
}

static bool is_sorted(const problem *p, const bench_call *c, const void *out) {
    const size_t size = sizes[c->type];
    const uint32_t *origin = (const uint32_t *)((const char *)out + (size_t)c->count * size);
    uint64_t balance = 0;
    for (int64_t i = 0; i < c->count; i++) {
        if (i > 0 && get(out, c->type, i - 1) > get(out, c->type, i)) return false;
        if (c->algorithm == SORT_BY_KEY && i % 64 == 0 &&
            (origin[i] >= c->count || get(p->x, c->type, origin[i]) != get(out, c->type, i)))
            return false;
        balance += digest(out, size, i) - digest(p->x, size, i);
    }
    return balance == 0;
}

bool is_solved(const problem *p, const bench_call *c, const void *out) {
    if (c->algorithm <= COLUMN_SUMS) return are_bins_right(p, c, out);
    if (c->algorithm <= UNIQUE) return is_selected(p, c, out);
    if (is_sort(c)) return is_sorted(p, c, out);
    if (c->algorithm == NORMALS)
        return fabs(c->sum / (double)c->count - 1) < 8 / sqrt((double)c->count);
    long double sum = 0;
    for (int64_t i = 0; i < c->count; i++) {
        const double x = ((const double *)p->x)[i];
        if (c->algorithm == SEARCH && ((const double *)out)[i] != ceil(x * (double)c->length))
            return false;
        sum += x;
    }
    return c->algorithm == SEARCH || fabsl(c->sum - sum) <= 1e-10 * sum;
}
