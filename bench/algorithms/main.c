/*
 * bench-algorithms [--peer MODULE] [FILTER...]
 *
 * Times atomics, scatters, selections, sorts and sums, in Weft and a peer.
 */
#include "../harness.h"
#include "problem.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    algorithm_kind algorithm;
    element_type type;
    spread data;
    int64_t gpu_count, cpu_count, length;
    double gpu_target, cpu_target;
} algorithm_case;

enum { K = 1 << 10, M = 1 << 20, M4 = 4 * M, M16 = 16 * M, M32 = 32 * M, M128 = 128 * M };

// clang-format off
#define AT(algorithm, type, data, gpu_count, cpu_count, length) \
    {algorithm, type, data, gpu_count, cpu_count, length, 0, 0}
#define SMALL(algorithm, type, length)                     \
    AT(algorithm, type, RANDOM, 1000, 1000, length),       \
    AT(algorithm, type, RANDOM, 50000, 50000, length)
#define UNEVEN(algorithm, type, ...)                       \
    AT(algorithm, type, SORTED, __VA_ARGS__),              \
    AT(algorithm, type, CONSTANT, __VA_ARGS__),            \
    AT(algorithm, type, SKEWED, __VA_ARGS__)

static const algorithm_case cases[] = {
    {ATOMIC_ADD, F64, RANDOM, M16, M16, 1, 20, 1},
    {ATOMIC_ADD, F64, RANDOM, M16, M16, M, 1, 1},
    {SCATTER, F64, RANDOM, M16, M16, 256, 20, 1},
    {ATOMIC_ADD, C64, RANDOM, M, M, K, 30, 1},
    {ATOMIC_ADD, QUAD, RANDOM, M, M, K, 1.3, 1},
    {SELECT, F64, RANDOM, M128, M32, 0, 3.5, 4},
    {SORT, U32, RANDOM, M16, M4, 0, 1, 10},

    SMALL(ATOMIC_ADD, F64, K), UNEVEN(ATOMIC_ADD, F64, M4, M, M),
    AT(ATOMIC_ADD, U32, RANDOM, M16, M4, M), AT(ATOMIC_ADD, U32, RANDOM, M16, M, 1),
    SMALL(ATOMIC_ADD, QUAD, K), UNEVEN(ATOMIC_ADD, QUAD, 10000, 100000, K),
    AT(ATOMIC_ADD, QUAD, RANDOM, M, M, M),
    AT(ATOMIC_MAX, F64, RANDOM, M4, M4, M), AT(ATOMIC_MAX, F64, RANDOM, 50000, M, 1),
    SMALL(SCATTER, F64, 256), UNEVEN(SCATTER, F64, M16, M16, 256),
    AT(SCATTER, U32, RANDOM, M16, M16, 256), AT(SCATTER, F64, RANDOM, M16, M16, 10000),
    AT(SCATTER, F64, RANDOM, M16, M16, M), AT(SCATTER, F64, SKEWED, M16, M16, M),
    AT(SCATTER, F64, RANDOM, 50000, 50000, M4),
    AT(TOKENS, F64, SORTED, M, M, M),
    SMALL(COLUMN_SUMS, F64, 10), AT(COLUMN_SUMS, F64, RANDOM, M32, M16, 10),
    AT(COLUMN_SUMS, F64, RANDOM, M32, M16, 100),
    SMALL(SELECT, F64, 0), UNEVEN(SELECT, F64, M32, M4, 0), AT(SELECT, F32, RANDOM, M32, M16, 0),
    AT(PARTITION, F64, RANDOM, M32, M16, 0), AT(UNIQUE, F64, RANDOM, M32, M16, 0),
    AT(SORT, U32, RANDOM, 100, 100, 0), SMALL(SORT, U32, 0), AT(SORT, U32, RANDOM, M, M, 0),
    UNEVEN(SORT, U32, M16, M, 0), AT(SORT, U32, REVERSED, M16, M, 0),
    AT(SORT, U8, RANDOM, M16, M, 0), AT(SORT, U64, RANDOM, M16, M, 0),
    AT(SORT, F32, RANDOM, M16, M, 0), AT(SORT, F64, RANDOM, M16, M, 0),
    AT(SORT_BY_KEY, U32, RANDOM, M16, M, 0), AT(SORT_BY_KEY, F64, SKEWED, M16, M, 0),
    AT(SEARCH, F64, RANDOM, M4, M, M),
    AT(PLAIN_SUM, F64, RANDOM, M128, M32, 0), AT(EXACT_SUM, F64, RANDOM, M128, M32, 0),
    SMALL(EXACT_SUM, F64, 0), UNEVEN(EXACT_SUM, F64, M32, M32, 0),
    AT(EXACT_SUM, F64, WIDE, M32, M32, 0), AT(PLAIN_SUM, F64, SORTED, M32, M32, 0),
    AT(NORMALS, F64, RANDOM, M16, M, 0),
};
// clang-format on

/* Whatever works in place starts afresh before each run: from the input, or from zeros. */
static bench_call prelude_of(const bench_call *c, const problem *p) {
    const bool sorts = c->algorithm == SORT || c->algorithm == SORT_BY_KEY;
    return (bench_call){RESTORE, .x = sorts ? c->x : c->y, .out = c->out,
                        .count = sorts || c->algorithm <= TOKENS ? (int64_t)p->out_bytes : 0};
}

static bool run_case(const harness *h, bench_call blank, spread data, const char *name,
                     double target) {
    const problem p = make_problem(&blank, data);
    bench_call calls[MOST_SIDES], preludes[MOST_SIDES];
    contender contenders[MOST_SIDES] = {{0}};
    for (int s = 0; s < h->side_count; s++) {
        calls[s] = blank;
        calls[s].x = placed(h->sides[s], p.x, p.x_bytes);
        calls[s].y = placed(h->sides[s], p.y, p.y_bytes);
        calls[s].out = placed(h->sides[s], NULL, p.out_bytes);
        preludes[s] = prelude_of(&calls[s], &p);
        contenders[s] =
            (contender){h->sides[s], &calls[s], .prelude = preludes[s].count ? &preludes[s] : NULL};
    }
    time_contenders(h, contenders);
    void *out = host_array(p.out_bytes);
    for (int s = 0; s < h->side_count; s++) {
        h->sides[s]->download(out, calls[s].out, p.out_bytes);
        contenders[s].is_right = is_solved(&p, &calls[s], out);
        h->sides[s]->release(calls[s].x);
        h->sides[s]->release(calls[s].y);
        h->sides[s]->release(calls[s].out);
    }
    free(out);
    free(p.x);
    free(p.y);
    report(h, name, target, contenders);
    return contenders[WEFT_SIDE].is_right;
}

int main(int argc, char **argv) {
    static const char *const algorithms[] = {
        "",       "add",  "max",   "scatter", "tokens", "columns", "select", "partition",
        "unique", "sort", "pairs", "search",  "sum",    "exact",   "normals"};
    static const char *const types[] = {"u8", "u32", "u64", "f32", "f64", "c64", "quad"};
    static const char *const spreads[] = {"",          " sorted", " reversed",
                                          " constant", " skewed", " wide"};
    const harness h = start_harness(argc, argv, "algorithms_peer");
    bool right = true;
    for (const algorithm_case *c = cases; c < cases + sizeof cases / sizeof *cases; c++) {
        const bench_call blank = {c->algorithm, c->type, h.is_gpu ? c->gpu_count : c->cpu_count,
                                  .length = c->length};
        const double target = h.is_gpu ? c->gpu_target : c->cpu_target;
        char name[128];
        int used =
            sprintf(name, "%s %s %" PRId64, algorithms[c->algorithm], types[c->type], blank.count);
        if (c->length) used += sprintf(name + used, "/%" PRId64, c->length);
        sprintf(name + used, "%s", spreads[c->data]);
        if (is_wanted(&h, name, target)) right &= run_case(&h, blank, c->data, name, target);
    }
    stop_harness(&h);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
