#include "check.h"
#include "inputs.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLE_COUNT = 256, MOST_NUMBERS = 10 };

/*
 * Sides differ in fused products and in the last bits of functions. Long sums, and phases of
 * hundreds of radians, magnify that by a few hundred; a missing term is far larger. Errors are
 * relative to a number's largest value in the sample, since any one may cancel to nearly nothing.
 */
static const double f64_tolerance = 1e-10, f32_tolerance = 2e-4;

/* An item of output is a few numbers of one type. */
static const struct {
    size_t item_bytes, number_bytes;
} layouts[] = {
    [LOOKUP] = {sizeof(cross_sections), sizeof(double)},
    [THIN_FILM] = {sizeof(reflection), sizeof(double)},
    [DIFFRACTION] = {sizeof(complex_f32), sizeof(float)},
    [GRAVITY] = {sizeof(attraction), sizeof(double)},
    [LENNARD_JONES] = {sizeof(atom_forces), sizeof(float)},
};

typedef union {
    cross_sections lookup;
    reflection thin_film;
    complex_f32 diffraction;
    attraction gravity;
    atom_forces lennard_jones;
    double f64[MOST_NUMBERS];
    float f32[MOST_NUMBERS];
} any_item;

/* An item in doubles, padded with zeros. */
typedef struct {
    double of[MOST_NUMBERS];
} numbers;

typedef struct {
    numbers items[SAMPLE_COUNT], allowed_error;
} sample;

static int64_t item_count(const bench_call *c) { return (int64_t)c->rows * c->columns; }

static bool is_f32(const bench_call *c) {
    return layouts[c->workload].number_bytes == sizeof(float);
}

size_t output_bytes(const bench_call *c) {
    return (size_t)item_count(c) * layouts[c->workload].item_bytes;
}

static numbers item_at(const bench_call *c, const void *items, int64_t i) {
    const size_t bytes = layouts[c->workload].item_bytes;
    any_item item = {.f64 = {0}};
    memcpy(&item, (const char *)items + (size_t)i * bytes, bytes);
    numbers widened;
    for (int k = 0; k < MOST_NUMBERS; k++) widened.of[k] = is_f32(c) ? item.f32[k] : item.f64[k];
    return widened;
}

static numbers serial_item(const bench_call *host, int64_t i) {
    const int64_t row = i / host->columns, column = i % host->columns;
    any_item item;
    switch (host->workload) {
    case LOOKUP: item.lookup = macroscopic(host->core, i); break;
    case THIN_FILM: item.thin_film = reflect(host->stack, row, column); break;
    case DIFFRACTION: item.diffraction = field_at(host->array, row, column); break;
    case GRAVITY: item.gravity = attraction_on(host->stars, i); break;
    case LENNARD_JONES: item.lennard_jones = forces_on(host->atoms, i); break;
    }
    return item_at(host, &item, 0);
}

/* Evenly spaced, from the first item to the last. */
static int64_t sampled_index(const bench_call *c, int s) {
    return (item_count(c) - 1) * s / (SAMPLE_COUNT - 1);
}

static sample take_sample(const bench_call *host) {
    const double tolerance = is_f32(host) ? f32_tolerance : f64_tolerance;
    sample taken = {.allowed_error = {{0}}};
    double *allowed = taken.allowed_error.of;
    for (int s = 0; s < SAMPLE_COUNT; s++) {
        taken.items[s] = serial_item(host, sampled_index(host, s));
        for (int k = 0; k < MOST_NUMBERS; k++)
            allowed[k] = fmax(allowed[k], tolerance * fabs(taken.items[s].of[k]));
    }
    return taken;
}

static bool agree(numbers a, numbers b, const sample *wanted) {
    bool is_close = true;
    for (int k = 0; k < MOST_NUMBERS; k++)
        is_close &= fabs(a.of[k] - b.of[k]) <= wanted->allowed_error.of[k];
    return is_close;
}

static bool matches_sample(const bench_call *c, const void *items, const sample *wanted) {
    for (int s = 0; s < SAMPLE_COUNT; s++)
        if (!agree(item_at(c, items, sampled_index(c, s)), wanted->items[s], wanted)) return false;
    return true;
}

static bool matches_sum(const bench_call *c, const void *items) {
    double sum = 0;
    for (int64_t i = 0; i < item_count(c); i++) sum += item_at(c, items, i).of[0];
    return fabs(c->sum - sum) <= f64_tolerance * fabs(sum);
}

/* A sum leaves no items, so the side is asked to list its terms. */
static void *download_items(const contender *c) {
    bench_call listing = *c->call;
    listing.is_sum = false;
    if (c->call->is_sum) c->side->run(&listing);
    void *items = host_array(output_bytes(&listing));
    c->side->download(items, listing.out, output_bytes(&listing));
    return items;
}

static void settle_disputes(const bench_call *host, void *const items[], const sample *wanted,
                            contender contenders[]) {
    contender *weft = &contenders[WEFT_SIDE], *peer = &contenders[PEER_SIDE];
    for (int64_t i = 0; i < item_count(host) && weft->is_right && peer->is_right; i++) {
        const numbers ours = item_at(host, items[WEFT_SIDE], i),
                      theirs = item_at(host, items[PEER_SIDE], i);
        if (agree(ours, theirs, wanted)) continue;
        const numbers verdict = serial_item(host, i);
        weft->is_right = agree(ours, verdict, wanted);
        peer->is_right = agree(theirs, verdict, wanted);
    }
}

void check_contenders(const harness *h, contender contenders[]) {
    bench_call host = *contenders[WEFT_SIDE].call;
    input_store store = {.side = NULL};
    make_inputs(&host, &store);
    const sample wanted = take_sample(&host);

    void *items[MOST_SIDES] = {NULL};
    for (int s = 0; s < h->side_count; s++) {
        const bench_call *call = contenders[s].call;
        items[s] = download_items(&contenders[s]);
        contenders[s].is_right = matches_sample(call, items[s], &wanted) &&
                                 (!call->is_sum || matches_sum(call, items[s]));
    }
    if (h->side_count > PEER_SIDE) settle_disputes(&host, items, &wanted, contenders);

    for (int s = 0; s < h->side_count; s++) free(items[s]);
    release_inputs(&store);
}
