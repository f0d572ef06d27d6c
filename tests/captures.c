/* The host's variables in kernels: captured, never written, or only pointed to. */
#include "captures/namesakes.h"
#include "differential.h"

static double scale;
WEFT_CAPTURE(scale);

static struct {
    char tag;
    double factor[3];
    const double *on_device;
} model;
WEFT_CAPTURE(model);

static int grid[5000];
WEFT_CAPTURE(grid);

static _Atomic int level = 4;
WEFT_CAPTURE(level);

static _Alignas(64) float aligned[4];
WEFT_CAPTURE(aligned);

WEFT_FOR(note, (i), (double *, out)) { out[i] = scale + grid[4999]; }

TEST(each_launch_sees_the_value_at_its_call) {
    enum { LAUNCHES = 60 };
    weft_policy queues[2] = {weft_par};
    weft_queue_create(weft_par, &queues[1]);
    double *out = device_array(LAUNCHES, sizeof *out);
    for (int k = 0; k < LAUNCHES; k++) {
        scale = k;
        grid[4999] = k / 3 * 1000;
        weft_for(queues[k % 2], weft_range(1), note, out + k);
    }
    scale = grid[4999] = -1;
    weft_queue_destroy(queues[1]);
    out = downloaded(out, LAUNCHES, sizeof *out);
    for (int k = 0; k < LAUNCHES; k++) assert_int_equal(out[k], k + k / 3 * 1000);
}

__attribute__((noinline)) static double scaled(double x) {
    return x * scale + grid[(int)(x * 100)];
}

__attribute__((noinline)) static const int *first_above(const int *at, const int *end, int limit) {
    while (at < end && *at <= limit) at++;
    return at;
}

// NOLINTNEXTLINE(misc-no-recursion): this is what is tested
static double compound(int years) {
    return years ? 1 + model.factor[years % 3] / compound(years - 1) : scale;
}

__attribute__((noinline)) static double weigh(__typeof__(model) copy, int64_t i) {
    return copy.factor[i % 3];
}

typedef struct {
    const int *from;
    double *to;
} route;

// NOLINTNEXTLINE(misc-no-recursion): this keeps the struct in memory
static void carry(const route *r, int n) {
    if (n > 1) carry(r, n - 1);
    *r->to = *r->to / 2 + r->from[n];
}

MATCHES_HOST(read_in_every_way, 1e-15) {
    out[0] = scaled(x);
    out[1] = (double)(first_above(grid, grid + COUNT_OF(grid), (int)i * 70) - grid);
    out[2] = compound((int)i % 9);
    out[3] = weigh(model, i) + model.tag;
    out[4] = *(i % 2 ? &scale : &gravity) + other_scale();
    out[5] = (double)aligned[i % 4] + level;
    const double *either[] = {&scale, &gravity};
    out[11] = *either[i % 2];
    carry(&(route){grid, out + 12}, (int)i % 7);
    memcpy(out + 6, model.factor, (size_t)(i % 4) * sizeof *out);
    for (const int *at = grid + i; at != grid + 300; at++) out[10] += *at;
}

TEST(captured_variables_match_the_host) {
    for (int trial = 0; trial < 3; trial++) {
        scale = (double)random_in(1, 99);
        gravity = (double)random_in(1, 99);
        set_other_scale((double)random_in(1, 99));
        model.tag = (char)random_in(1, 99);
        for (int k = 0; k < 3; k++)
            aligned[k] = (float)(model.factor[k] = (double)random_in(1, 99));
        for (int k = 0; k < COUNT_OF(grid); k++) grid[k] = 3 * k + (int)random_in(0, 2);
        read_in_every_way(state);
    }
}

static void start_at_floor(double *value) { *value = scale; }
static void keep_larger(double *left, const double *right) { *left = fmax(*left, *right); }
WEFT_REDUCER(floored, double, start_at_floor, keep_larger);
WEFT_REDUCE(largest, (i), (floored, most)) { *most = fmax(*most, model.on_device[i] * gravity); }
WEFT_SCAN(running, (i), (floored, most, final)) {
    *most = fmax(*most, model.on_device[i] * gravity);
}

TEST(a_reducer_may_read_them_too) {
    model.on_device = uploaded((const double[]){1, 7, 3}, 3, sizeof(double));
    gravity = 2;
    for (int floor = 10; floor <= 20; floor += 10) {
        double reduced, scanned;
        scale = floor;
        weft_reduce(weft_par, weft_range(3), largest, &reduced);
        weft_scan(weft_par, weft_range(3), running, &scanned);
        assert_true(reduced == fmax(14, floor) && scanned == reduced);
    }
}

static int order = 3;
static char letters[] = "weft";
static double weights[] = {0.5, 0.25, 0.125, 2};
static const char *names[] = {"warp", "weft"};
static double *middle = weights + 2;
static double knots[200] = {[7] = 1, [100] = 2};

__attribute__((noinline)) static double pick(double *from, int64_t i) { return from[i]; }

MATCHES_HOST(read_unwritten, 0) {
    static short primes[] = {2, 3, 5, 7};
    out[0] = order + weights[i % 4] + middle[i % 2];
    out[1] = names[i % 2][i % 4] + primes[i % 4];
    out[2] = pick(knots, i);
    out[3] = hidden_setting() + (double)(strchr(letters, letters[i % 4]) - letters);
}

TEST(statics_that_nothing_writes_need_no_capture) {
    change_hidden_setting((int)random_in(2, 99));
    read_unwritten(state);
}

long flags[8];
static long counter;

WEFT_FOR(point, (i), (const void **, out), (const void *, passed)) {
    out[0] = &flags[i + 3];
    out[1] = &counter;
    out[2] = &grid[i + 5];
    out[3] = grid[i + 5] == 42 && passed == &scale ? &gravity : NULL;
}

TEST(an_address_is_the_hosts) {
    const void **out = device_array(4, sizeof *out);
    grid[5] = 42;
    weft_for(weft_par, weft_range(1), point, out, &scale);
    const void *wanted[] = {&flags[3], &counter, &grid[5], &gravity};
    assert_memory_equal(downloaded((void *)out, 4, sizeof *out), wanted, sizeof wanted);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(each_launch_sees_the_value_at_its_call),
        CASE(captured_variables_match_the_host),
        CASE(a_reducer_may_read_them_too),
        CASE(statics_that_nothing_writes_need_no_capture),
        CASE(an_address_is_the_hosts),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
