/*
 * bench [--peer MODULE] [FILTER...]
 *
 * Times Weft, and a peer in alternating rounds, on the cases whose names contain a filter.
 */
#include "bench.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, MOST_SAMPLES = 1001, FEWEST_SAMPLES = 3 };
static const double round_us = 20e3, shortest_sample_us = 5;
static const double parity = 0.97; /* a target of 1 allows for 3% of noise */

typedef struct {
    const bench_side *side;
    bench_call call;
    double round_median[ROUNDS];
} contender;

static double now_us(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec * 1e6 + (double)t.tv_nsec * 1e-3;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static double time_calls(contender *c, int calls) {
    const double start = now_us();
    for (int k = 0; k < calls; k++) c->side->run(&c->call);
    return (now_us() - start) / calls;
}

static double time_round(contender *c) {
    double samples[MOST_SAMPLES], once = 0;
    for (const double start = now_us(); once == 0 || now_us() - start < round_us / 4;)
        once = time_calls(c, 1);
    const int calls =
        1 + (int)(shortest_sample_us / once); /* so that the clock's own cost vanishes */
    size_t count = 0;
    for (const double start = now_us();
         count < FEWEST_SAMPLES || (count < MOST_SAMPLES && now_us() - start < round_us);)
        samples[count++] = time_calls(c, calls);
    return median(samples, count) / (c->call.operation == TINY ? TINY_LAUNCHES : 1);
}

static void *host_array(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory) return memory;
    fprintf(stderr, "bench: no host memory for %zu bytes\n", bytes);
    exit(EXIT_FAILURE);
}

static void *placed(const bench_side *side, const void *host, size_t bytes) {
    void *memory = side->allocate(bytes);
    if (host) side->upload(memory, host, bytes);
    return memory;
}

static bench_call make_inputs(const bench_case *c) {
    bench_call call = {.operation = c->operation, .type = c->type, .n = 1};
    for (int d = 0; d < 3; d++) call.n *= call.extent[d] = c->extent[d] ? c->extent[d] : 1;
    const size_t bytes = (size_t)call.n * size_of(c->type);
    generate(c->type, call.x = host_array(bytes), call.n, 1);
    if (c->operation == TRIAD || c->operation == WAVES || c->operation == DOT)
        generate(c->type, call.y = host_array(bytes), call.n, 2);
    if (c->operation < DOT || (c->operation > BINS && c->operation != BOX_SUM))
        call.out = host_array(bytes);
    return call;
}

static contender prepare(const bench_side *side, const bench_call *inputs) {
    const size_t bytes = (size_t)inputs->n * size_of(inputs->type);
    contender c = {.side = side, .call = *inputs};
    c.call.x = placed(side, inputs->x, bytes);
    if (inputs->y) c.call.y = placed(side, inputs->y, bytes);
    if (inputs->out) c.call.out = placed(side, NULL, bytes);
    return c;
}

static bool check_and_release(const contender *c, bench_call host) {
    if (host.out) c->side->download(host.out, c->call.out, (size_t)host.n * size_of(host.type));
    memcpy(host.result, c->call.result, sizeof host.result);
    c->side->release(c->call.x);
    if (host.y) c->side->release(c->call.y);
    if (host.out) c->side->release(c->call.out);
    return is_right(&host);
}

static void name_case(const bench_case *c, char *name, size_t size) {
    static const char *const operations[] = {
        "empty",   "tiny",    "allocate", "fill",     "copy", "triad",          "waves",
        "dot",     "sum",     "minloc",   "moments",  "bins", "exclusive scan", "inclusive scan",
        "compact", "stencil", "box sum",  "box scale"};
    static const char *const types[] = {"f64", "f32", "i64", "i32", "u8"};
    const int64_t *e = c->extent;
    const int used = snprintf(name, size, "%s %s ", operations[c->operation], types[c->type]);
    if (e[1])
        snprintf(name + used, size - (size_t)used, "%" PRId64 "x%" PRId64 "x%" PRId64, e[0], e[1],
                 e[2]);
    else if (e[0] >= 1024 && !(e[0] & (e[0] - 1)))
        snprintf(name + used, size - (size_t)used, "2^%d", __builtin_ctzll((uint64_t)e[0]));
    else snprintf(name + used, size - (size_t)used, "%" PRId64, e[0]);
}

static bool run_case(const bench_case *c, const char *name, const bench_side *peer) {
    const bench_call inputs = make_inputs(c);
    contender weft = prepare(&weft_side, &inputs), other = {.side = NULL};
    if (peer) other = prepare(peer, &inputs);
    for (int round = 0; round < ROUNDS; round++) {
        if (peer) other.round_median[round] = time_round(&other);
        weft.round_median[round] = time_round(&weft);
    }
    const bool weft_right = check_and_release(&weft, inputs),
               peer_right = !peer || check_and_release(&other, inputs);
    free(inputs.x);
    free(inputs.y);
    free(inputs.out);

    const double weft_us = median(weft.round_median, ROUNDS),
                 peer_us = median(other.round_median, ROUNDS);
    printf("%-32s %11.3f", name, weft_us);
    if (peer) printf(" %11.3f %8.2f", peer_us, peer_us / weft_us);
    if (peer && c->target > 0)
        printf(" %6g %s", c->target,
               peer_us / weft_us >= (c->target == 1 ? parity : c->target) ? "met" : "SHORT");
    printf("%s%s\n", weft_right ? "" : " WEFT IS WRONG", peer_right ? "" : " THE PEER IS WRONG");
    fflush(stdout);
    return weft_right;
}

static const bench_side *load_peer(const char *path, bool is_gpu) {
    void *module = dlopen(path, RTLD_NOW);
    const bench_side *peer = module ? dlsym(module, "bench_peer") : NULL;
    if (!peer) {
        fprintf(stderr, "bench: %s\n", dlerror());
        exit(EXIT_FAILURE);
    }
    bool peer_is_gpu;
    puts(peer->start(&peer_is_gpu));
    if (peer_is_gpu == is_gpu) return peer;
    fprintf(stderr, "bench: only one side is on a GPU; set WEFT_BACKEND to match the peer\n");
    peer->stop();
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv) {
    bool is_gpu, right = true;
    puts(weft_side.start(&is_gpu));
    const bool has_peer = argc > 2 && !strcmp(argv[1], "--peer");
    const bench_side *peer = has_peer ? load_peer(argv[2], is_gpu) : NULL;
    const int first_filter = has_peer ? 3 : 1;

    printf("%-32s %11s%s\n", "case", "Weft, us", peer ? "    peer, us    ratio target" : "");
    for (const bench_case *c = is_gpu ? gpu_cases : cpu_cases; c->extent[0]; c++) {
        char name[96];
        name_case(c, name, sizeof name);
        bool wanted = argc == first_filter;
        for (int k = first_filter; k < argc; k++)
            wanted |= strstr(name, argv[k]) || (c->target > 0 && !strcmp(argv[k], "targets"));
        if (wanted) right &= run_case(c, name, peer);
    }
    if (peer) peer->stop();
    weft_side.stop();
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
