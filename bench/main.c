/*
 * bench [--peer MODULE] [FILTER...]
 *
 * Times Weft, and a peer in alternating rounds, on the cases whose names contain a filter.
 */
#include "bench.h"
#include "harness.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

static bench_call prepare(const bench_side *side, const bench_call *inputs) {
    const size_t bytes = (size_t)inputs->n * size_of(inputs->type);
    bench_call call = *inputs;
    call.x = placed(side, inputs->x, bytes);
    if (inputs->y) call.y = placed(side, inputs->y, bytes);
    if (inputs->out) call.out = placed(side, NULL, bytes);
    return call;
}

static bool check_and_release(const contender *c, bench_call host) {
    if (host.out) c->side->download(host.out, c->call->out, (size_t)host.n * size_of(host.type));
    memcpy(host.result, c->call->result, sizeof host.result);
    c->side->release(c->call->x);
    if (host.y) c->side->release(c->call->y);
    if (host.out) c->side->release(c->call->out);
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

static bool run_case(const harness *h, const bench_case *c, const char *name) {
    const bench_call inputs = make_inputs(c);
    bench_call calls[MOST_SIDES];
    contender contenders[MOST_SIDES] = {{0}};
    for (int s = 0; s < h->side_count; s++) {
        calls[s] = prepare(h->sides[s], &inputs);
        contenders[s] = (contender){.side = h->sides[s], .call = &calls[s]};
    }
    time_contenders(h, contenders);
    for (int s = 0; s < h->side_count; s++) {
        if (c->operation == TINY) contenders[s].us /= TINY_LAUNCHES;
        contenders[s].is_right = check_and_release(&contenders[s], inputs);
    }
    free(inputs.x);
    free(inputs.y);
    free(inputs.out);
    report(h, name, c->target, contenders);
    return contenders[WEFT_SIDE].is_right;
}

int main(int argc, char **argv) {
    const harness h = start_harness(argc, argv, "bench_peer");
    bool right = true;
    for (const bench_case *c = h.is_gpu ? gpu_cases : cpu_cases; c->extent[0]; c++) {
        char name[96];
        name_case(c, name, sizeof name);
        if (is_wanted(&h, name, c->target)) right &= run_case(&h, c, name);
    }
    stop_harness(&h);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
