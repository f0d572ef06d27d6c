#include "harness.h"
#include "weft_services.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, MOST_SAMPLES = 1001, FEWEST_SAMPLES = 3 };
static const double round_us = 20e3, shortest_sample_us = 5;
static const double parity = 0.97; /* a target of 1 allows for 3% of noise */

static const bench_side *load_peer(const char *path, const char *symbol, bool is_gpu) {
    void *module = dlopen(path, RTLD_NOW);
    const bench_side *peer = module ? dlsym(module, symbol) : NULL;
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

harness start_harness(int argc, char **argv, const char *symbol) {
    const bool has_peer = argc > 2 && !strcmp(argv[1], "--peer");
    harness h = {.sides = {&weft_side}, .side_count = 1, .filters = argv + (has_peer ? 3 : 1)};
    puts(weft_side.start(&h.is_gpu));
    if (has_peer) h.sides[h.side_count++] = load_peer(argv[2], symbol, h.is_gpu);
    printf("%-36s %11s%s\n", "case", "Weft, us", has_peer ? "    peer, us    ratio target" : "");
    return h;
}

void stop_harness(const harness *h) {
    for (int s = h->side_count - 1; s >= 0; s--) h->sides[s]->stop();
}

bool is_wanted(const harness *h, const char *name, double target) {
    for (char **filter = h->filters; *filter; filter++)
        if (strstr(name, *filter) || (target > 0 && !strcmp(*filter, "targets"))) return true;
    return !h->filters[0];
}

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

static double time_calls(const contender *c, int calls) {
    if (c->prelude) c->side->run(c->prelude);
    const double start = now_us();
    for (int k = 0; k < calls; k++) c->side->run(c->call);
    return (now_us() - start) / calls;
}

static double time_round(const contender *c) {
    double samples[MOST_SAMPLES], once = 0;
    for (const double start = now_us(); once == 0 || now_us() - start < round_us / 4;)
        once = time_calls(c, 1);
    /* Enough for the clock's own cost to vanish. */
    const int calls = c->prelude ? 1 : 1 + (int)(shortest_sample_us / once);
    size_t count = 0;
    for (const double start = now_us();
         count < FEWEST_SAMPLES || (count < MOST_SAMPLES && now_us() - start < round_us);)
        samples[count++] = time_calls(c, calls);
    return median(samples, count);
}

void time_contenders(const harness *h, contender contenders[]) {
    double medians[MOST_SIDES][ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        for (int s = h->side_count - 1; s >= 0; s--) medians[s][round] = time_round(&contenders[s]);
    for (int s = 0; s < h->side_count; s++) contenders[s].us = median(medians[s], ROUNDS);
}

static void report_peer(const contender *peer, double weft_us, double target) {
    const double ratio = peer->us / weft_us;
    printf(" %11.3f %8.2f", peer->us, ratio);
    if (target > 0)
        printf(" %6g %s", target, ratio >= (target == 1 ? parity : target) ? "met" : "SHORT");
    if (!peer->is_right) printf(" THE PEER IS WRONG");
}

void report(const harness *h, const char *name, double target, const contender contenders[]) {
    const contender *weft = &contenders[WEFT_SIDE];
    printf("%-36s %11.3f", name, weft->us);
    if (h->side_count > PEER_SIDE) report_peer(&contenders[PEER_SIDE], weft->us, target);
    puts(weft->is_right ? "" : " WEFT IS WRONG");
    fflush(stdout);
}

void *host_array(size_t bytes) {
    void *memory = malloc(bytes);
    if (memory) return memory;
    fprintf(stderr, "bench: no host memory for %zu bytes\n", bytes);
    exit(EXIT_FAILURE);
}

void *placed(const bench_side *side, const void *host, size_t bytes) {
    void *memory = side->allocate(bytes);
    if (host) side->upload(memory, host, bytes);
    return memory;
}
