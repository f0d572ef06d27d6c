/*
 * bench-views [--peer MODULE] [FILTER...]
 *
 * Times copies of views, a stencil on views and a product by teams, in Weft and a peer.
 */
#include "../harness.h"
#include "../random.h"
#include "call.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    view_operation operation;
    int size;
    int64_t extent[8];
    double target;
} view_case;

// clang-format off
static const view_case gpu_cases[] = {
    {TRANSPOSE, 8, {8192, 8192}, 4}, {MATVEC, 8, {8192, 8192}, 1.15}, {STENCIL, 8, {512, 512, 512}, 2},
    {TRANSPOSE, 8, {7001, 5003}, 0}, {TRANSPOSE, 4, {7001, 9001}, 0}, {TRANSPOSE, 1, {12007, 9001}, 0},
    {TRANSPOSE, 8, {10000019, 3}, 0}, {TRANSPOSE, 8, {3, 10000019}, 0},
    {TRANSPOSE, 8, {5, 7}, 0}, {TRANSPOSE, 8, {100, 90}, 0}, {TRANSPOSE, 8, {1000, 1000}, 0},
    {TRANSPOSE, 8, {301, 333, 277}, 0}, {TRANSPOSE, 8, {2, 5000011, 3}, 0},
    {TRANSPOSE, 8, {31, 29, 33, 30, 35}, 0}, {TRANSPOSE, 8, {8, 7, 9, 8, 10, 7, 9, 11}, 0},
    {INTERIOR, 8, {402, 402, 203}, 0}, {INTERIOR, 8, {3000, 3000, 5}, 0}, {INTERIOR, 8, {34, 34, 34}, 0},
    {FACE, 8, {512, 512, 128}, 0},
    {MATVEC, 8, {100, 500000}, 0}, {MATVEC, 8, {1000, 1000}, 0}, {MATVEC, 8, {3001, 20011}, 0},
    {MATVEC, 8, {100003, 500}, 0}, {MATVEC, 8, {1000003, 50}, 0},
    {STENCIL, 8, {301, 333, 277}, 0}, {0},
};

static const view_case cpu_cases[] = {
    {TRANSPOSE, 8, {4096, 4096}, 3}, {MATVEC, 8, {8192, 8192}, 1.4}, {STENCIL, 8, {256, 256, 256}, 1.2},
    {TRANSPOSE, 8, {3001, 2003}, 0}, {TRANSPOSE, 4, {3001, 4001}, 0}, {TRANSPOSE, 1, {5003, 4001}, 0},
    {TRANSPOSE, 8, {2000003, 3}, 0}, {TRANSPOSE, 8, {3, 2000003}, 0},
    {TRANSPOSE, 8, {5, 7}, 0}, {TRANSPOSE, 8, {100, 90}, 0}, {TRANSPOSE, 8, {500, 500}, 0},
    {TRANSPOSE, 8, {201, 233, 177}, 0}, {TRANSPOSE, 8, {2, 1000003, 3}, 0},
    {TRANSPOSE, 8, {21, 19, 23, 20, 25}, 0}, {TRANSPOSE, 8, {6, 7, 5, 8, 6, 7, 9, 8}, 0},
    {INTERIOR, 8, {202, 202, 203}, 0}, {INTERIOR, 8, {1500, 1500, 5}, 0}, {INTERIOR, 8, {34, 34, 34}, 0},
    {FACE, 8, {256, 256, 128}, 0},
    {MATVEC, 8, {300, 300}, 0}, {MATVEC, 8, {200003, 50}, 0},
    {STENCIL, 8, {30, 30, 30}, 0}, {0},
};
// clang-format on

static int64_t count_of(const bench_call *c) {
    int64_t count = 1;
    for (int d = 0; d < c->rank; d++) count *= c->extent[d];
    return count;
}

/* Small whole numbers, so that sums are exact in any order. */
static double input(int64_t position) { return (double)(random_bits((uint64_t)position) >> 57); }

static double element(const void *values, int size, int64_t at) {
    return size == 8   ? ((const double *)values)[at]
           : size == 4 ? (double)((const float *)values)[at]
                       : ((const uint8_t *)values)[at];
}

static void *make_input(int size, int64_t count) {
    void *values = host_array((size_t)(count * size));
    for (int64_t at = 0; at < count; at++) {
        if (size == 8) ((double *)values)[at] = input(at);
        else if (size == 4) ((float *)values)[at] = (float)input(at);
        else ((uint8_t *)values)[at] = (uint8_t)input(at);
    }
    return values;
}

static bool is_edge(int64_t index, int64_t extent) { return index == 0 || index == extent - 1; }

static double wanted_at(const bench_call *c, int64_t at) {
    const int64_t *e = c->extent, plane = c->rank > 2 ? e[1] * e[2] : 1;
    int64_t from = 0;
    double sum = 0;
    switch (c->operation) {
    case TRANSPOSE:
        for (int d = c->rank - 1; d >= 0; at /= e[d--]) from = from * e[d] + at % e[d];
        return input(from);
    case FACE: return at < e[0] * e[1] ? input(at * e[2] + 1) : 0;
    case INTERIOR:
        from = at / (e[2] - 2) / (e[1] - 2) + 1;
        return from < e[0] - 1 ? input(from * plane + (at / (e[2] - 2) % (e[1] - 2) + 1) * e[2] +
                                       at % (e[2] - 2) + 1)
                               : 0;
    case STENCIL:
        if (is_edge(at / plane, e[0]) || is_edge(at / e[2] % e[1], e[1]) ||
            is_edge(at % e[2], e[2]))
            return 0;
        return 0.4 * input(at) + 0.1 * (input(at - plane) + input(at + plane) + input(at - e[2]) +
                                        input(at + e[2]) + input(at - 1) + input(at + 1));
    case MATVEC:
        for (int64_t j = 0; at < e[0] && j < e[1]; j++) sum += input(at * e[1] + j) * input(j);
    }
    return sum;
}

static bool run_case(const harness *h, const bench_call *blank, const char *name, double target) {
    const int64_t count = count_of(blank);
    const size_t bytes = (size_t)(count * blank->size);
    void *host = make_input(blank->size, count);
    bench_call calls[MOST_SIDES];
    contender contenders[MOST_SIDES] = {{0}};
    for (int s = 0; s < h->side_count; s++) {
        calls[s] = *blank;
        calls[s].x = placed(h->sides[s], host, bytes);
        calls[s].y = placed(h->sides[s], host, (size_t)(blank->extent[1] * blank->size));
        calls[s].out = placed(h->sides[s], NULL, bytes);
        contenders[s] = (contender){.side = h->sides[s], .call = &calls[s], .is_right = true};
    }
    time_contenders(h, contenders);
    for (int s = 0; s < h->side_count; s++) {
        h->sides[s]->download(host, calls[s].out, bytes);
        for (int64_t at = 0; at < count; at++)
            contenders[s].is_right &=
                fabs(element(host, blank->size, at) - wanted_at(blank, at)) < 1e-9;
        h->sides[s]->release(calls[s].x);
        h->sides[s]->release(calls[s].y);
        h->sides[s]->release(calls[s].out);
    }
    free(host);
    report(h, name, target, contenders);
    return contenders[WEFT_SIDE].is_right;
}

int main(int argc, char **argv) {
    static const char *const operations[] = {"transpose", "interior", "face", "stencil", "matvec"};
    const harness h = start_harness(argc, argv, "views_peer");
    bool right = true;
    for (const view_case *c = h.is_gpu ? gpu_cases : cpu_cases; c->size; c++) {
        bench_call blank = {.operation = c->operation, .size = c->size};
        char name[128];
        int used = sprintf(name, "%s %s", operations[c->operation],
                           c->size == 8   ? "f64"
                           : c->size == 4 ? "f32"
                                          : "u8");
        for (; blank.rank < 8 && c->extent[blank.rank]; blank.rank++)
            used += sprintf(name + used, "%c%" PRId64, blank.rank ? 'x' : ' ',
                            blank.extent[blank.rank] = c->extent[blank.rank]);
        if (is_wanted(&h, name, c->target)) right &= run_case(&h, &blank, name, c->target);
    }
    stop_harness(&h);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
