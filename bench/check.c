/* Inputs, and plain serial loops that check every output against them. */
#include "bench.h"
#include "random.h"

#include <math.h>

size_t size_of(bench_type type) { return type == U8 ? 1 : type == F32 || type == I32 ? 4 : 8; }

void generate(bench_type type, void *values, int64_t n, uint64_t seed) {
    for (int64_t i = 0; i < n; i++) {
        const uint64_t z = random_bits((uint64_t)i + (seed << 40));
        const double real = 0.5 + fraction_of(z);
        switch (type) {
        case F64: ((double *)values)[i] = real; break;
        case F32: ((float *)values)[i] = (float)real; break;
        case I64: ((int64_t *)values)[i] = 1 + (int64_t)(z >> 44); break;
        case I32: ((int32_t *)values)[i] = 1 + (int32_t)(z >> 61); break;
        case U8: ((uint8_t *)values)[i] = (uint8_t)(1 + (z >> 61)); break;
        }
    }
}

static inline double at(bench_type type, const void *values, int64_t i) {
    switch (type) {
    case F64: return ((const double *)values)[i];
    case F32: return ((const float *)values)[i];
    case I64: return (double)((const int64_t *)values)[i];
    case I32: return ((const int32_t *)values)[i];
    default: return ((const uint8_t *)values)[i];
    }
}

static inline bool agrees(bench_type type, double got, double wanted) {
    if (type == U8) wanted = (double)((int64_t)wanted % 256);
    return fabs(got - wanted) <= (type == F64 ? 1e-10 : type == F32 ? 1e-3 : 0) * fabs(wanted);
}

static double stencil_at(const bench_call *c, int64_t i) {
    const int64_t row = c->extent[2], plane = c->extent[1] * row;
    const int64_t index[] = {i / plane, i % plane / row, i % row};
    for (int d = 0; d < 3; d++)
        if (index[d] == 0 || index[d] == c->extent[d] - 1) return 0;
    const double *u = (const double *)c->x + i;
    return 0.4 * *u + 0.1 * (u[-plane] + u[plane] + u[-row] + u[row] + u[-1] + u[1]);
}

static bool elements_are_right(const bench_call *c) {
    bool right = true;
    double before = 0;
    for (int64_t i = 0; i < c->n; i++) {
        const double x = at(c->type, c->x, i);
        double wanted;
        switch (c->operation) {
        case TINY: wanted = x + 1; break;
        case FILL: wanted = 3; break;
        case COPY: wanted = x; break;
        case TRIAD: wanted = x + 3 * at(c->type, c->y, i); break;
        case WAVES: wanted = exp(-x) * sin(at(c->type, c->y, i)); break;
        case EXCLUSIVE: wanted = before; break;
        case INCLUSIVE: wanted = before + x; break;
        case STENCIL: wanted = stencil_at(c, i); break;
        default: wanted = 3 * x; break;
        }
        right &= agrees(c->type, at(c->type, c->out, i), wanted);
        before += x;
    }
    return right;
}

static bool sum_is_right(const bench_call *c, int power) {
    double sum = 0;
    for (int64_t i = 0; i < c->n; i++) {
        const double x = at(c->type, c->x, i);
        sum += c->operation == DOT ? x * at(c->type, c->y, i)
               : power == 1        ? x
               : power == 2        ? x * x
                                   : x * x * x;
    }
    return agrees(c->type, c->result[power - 1], sum);
}

static bool minimum_is_right(const bench_call *c) {
    const int64_t index = (int64_t)c->result[1];
    bool right = index >= 0 && index < c->n && at(c->type, c->x, index) == c->result[0];
    for (int64_t i = 0; i < c->n; i++) right &= at(c->type, c->x, i) >= c->result[0];
    return right;
}

static bool selection_is_right(const bench_call *c) {
    int64_t kept = 0;
    bool right = true;
    for (int64_t i = 0; i < c->n; i++)
        if (at(F64, c->x, i) < 1) right &= at(F64, c->out, kept++) == at(F64, c->x, i);
    return right && (double)kept == c->result[0];
}

static bool first_bin_is_right(const bench_call *c) {
    double count = 0;
    for (int64_t i = 0; i < c->n; i++) count += (at(F64, c->x, i) - 0.5) * BIN_COUNT < 1;
    return count == c->result[0];
}

bool is_right(const bench_call *c) {
    switch (c->operation) {
    case EMPTY:
    case ALLOCATE: return true; /* they have no output */
    case DOT:
    case SUM:
    case BOX_SUM: return sum_is_right(c, 1);
    case MOMENTS: return sum_is_right(c, 1) && sum_is_right(c, 2) && sum_is_right(c, 3);
    case BINS: return first_bin_is_right(c);
    case MINLOC: return minimum_is_right(c);
    case COMPACT: return selection_is_right(c);
    default: return elements_are_right(c);
    }
}
