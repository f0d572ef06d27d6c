/* What the simulator reports, and how it differs from a plain loop. A fault spoils its process. */
#include "support.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef WEFT_DEVICE_PASS
void weft_gpu_barrier(void);
uint32_t weft_gpu_wave_size(void);
enum { TOO_MANY = 1 };
#else
enum { TOO_MANY = 0 }; /* or gcc would warn */
static void weft_gpu_barrier(void) {}
static uint32_t weft_gpu_wave_size(void) { return 1; }
#endif

#line 100
static void store(double *u, int64_t at) { u[at] = 1; }
WEFT_FOR(smooth, (i, j), (double *, u), (int64_t, shift)) { store(u, i + j + shift); }
WEFT_FOR(peek, (i), (const double *, from), (double *, to)) { to[i] = from[i]; }
WEFT_FOR(shuffle, (i), (char *, to), (size_t, bytes)) { memmove(to + 1, to, bytes); }
WEFT_FOR(divide, (i), (int64_t *, to)) { to[i] = 100 / (i - 3); }

WEFT_FOR(look_up, (i), (double *, to), (int, local_at), (int, constant_at)) {
    static const double squares[] = {0, 1, 4, 9};
    double local[] = {to[0], to[1], to[2]};
    local[local_at] = squares[constant_at];
    to[0] = local[(int)to[1]];
}

WEFT_FOR(meet, (i), (int64_t, absent), (int64_t, astray), (volatile int *, out)) {
    if (i == absent) return;
    if (i == astray) *out = 1;
    if (i == astray) weft_gpu_barrier();
    if (i == astray) *out = 2;
    weft_gpu_barrier();
}

WEFT_FOR(overshoot, (i), (double *, to)) {
    const double local[] = {to[0], to[1], to[2]};
    for (int k = 0; k < 3 + TOO_MANY; k++) to[3] += local[k];
}

#line 200
static double read_on_host(const volatile double *u) { return u[3]; }

static bool is(const char *scenario, const char *name) { return !strcmp(scenario, name); }

static void misuse_memory(const char *s, double *u) {
    double *other = weft_alloc(weft_sim, "other", 4096);
    if (is(s, "past")) weft_for(weft_sim, weft_range(512, 1), smooth, u, 1);
    if (is(s, "before")) weft_for(weft_sim, weft_range(512, 1), smooth, u, -1);
    if (is(s, "neighbour")) weft_for(weft_sim, weft_range(1, 1), smooth, u, other - u + 600);
    if (is(s, "memmove")) weft_for(weft_sim, weft_range(1), shuffle, (char *)u, 4096);
    if (is(s, "misaligned"))
        weft_for(weft_sim, weft_range(1), peek, (void *)((char *)u + 4), other);
    if (is(s, "null")) weft_for(weft_sim, weft_range(1), peek, NULL, u);
    if (is(s, "stack")) weft_for(weft_sim, weft_range(1), peek, &(double){1}, u);
    if (is(s, "elsewhere")) weft_for(weft_with_device(weft_sim, 1), weft_range(1), peek, u, u);
    if (is(s, "host")) printf("%f", read_on_host(u));
    if (is(s, "malloc")) {
        double *plain = calloc(1, sizeof *plain);
        weft_for(weft_sim, weft_range(1), peek, plain, u);
        weft_fence(weft_sim);
        free(plain);
    }
    if (is(s, "pinned")) {
        weft_free(weft_alloc_in(weft_sim, WEFT_PINNED, "larger", 80));
        weft_for(weft_sim, weft_range(10), peek, u,
                 weft_alloc_in(weft_sim, WEFT_PINNED, "pinned", 72));
    }
    weft_free(other);
    weft_alloc(weft_sim, "successor", 4096);
    if (is(s, "freed"))
        weft_for(weft_with_label(weft_sim, "step 7"), weft_range(1), peek, other, u);
    if (is(s, "copy")) weft_copy(weft_sim, u, other, 8);
}

WEFT_FOR(draw, (i), (atomic_int *, next), (int *, order)) { order[(*next)++] = (int)i; }

static void print_order(void) {
    enum { ITEMS = 3000 };
    int *order = weft_alloc_in(weft_sim, WEFT_MANAGED, "order", ITEMS * sizeof *order);
    weft_for(weft_sim, weft_range(ITEMS), draw, weft_alloc(weft_sim, "next", sizeof(atomic_int)),
             order);
    weft_fence(weft_sim);
    for (int k = 0; k < ITEMS; k += 100) printf("%d ", order[k]);
}

WEFT_FOR(rally, (i), (atomic_int *, ball), (int, side)) {
    for (int turn = side; turn < 200; turn += 2) {
        while (*ball != turn) {
        }
        ++*ball;
    }
}

static int rally_with_child(void) {
    const int file = memfd_create("court", 0);
    if (ftruncate(file, sizeof(atomic_int)) != 0) return 1;
    const pid_t child = fork();
    atomic_int *ball = weft_sim_map(weft_sim, "ball", file, sizeof *ball);
    close(file);
    weft_for(weft_sim, weft_range(1), rally, ball, child == 0);
    int hits = 0;
    if (child != 0 && wait(NULL) == child) weft_copy(weft_sim, &hits, ball, sizeof hits);
    if (child != 0) printf("%d hits", hits);
    return weft_free(ball);
}

static int play(const char *s) {
    if (is(s, "rally")) return rally_with_child();
    double *u = weft_alloc(weft_sim, "u", 4096);
    if (is(s, "order")) print_order();
    if (is(s, "divide")) weft_for(weft_sim, weft_range(9), divide, (int64_t *)u);
    if (is(s, "local")) weft_for(weft_sim, weft_range(1), look_up, u, 3, 0);
    if (is(s, "unrolled")) weft_for(weft_sim, weft_range(1), overshoot, u);
    if (is(s, "constant")) weft_for(weft_sim, weft_range(1), look_up, u, 0, -1);
    if (is(s, "absent")) weft_for(weft_sim, weft_range(256), meet, 70, -1, (int *)u);
    if (is(s, "astray")) weft_for(weft_sim, weft_range(256), meet, -1, 70, (int *)u);
    if (is(s, "present")) weft_for(weft_sim, weft_range(256), meet, -1, -1, (int *)u);
    if (is(s, "crash")) raise(SIGSEGV);
    misuse_memory(s, u);
    return weft_fence_all();
}

static void assert_reports(const char *scenario, const char *first, const char *second) {
    const outcome *run = run_self("", scenario);
    assert_contains(run->text, first);
    assert_contains(run->text, second);
    assert_int_equal(run->status, 1);
}

TEST(an_access_out_of_bounds_is_reported) {
    assert_reports(
        "past", "weft: kernel \"smooth\" (",
        "simulator.c:100) wrote 8 bytes past the end of \"u\" (4096 bytes), at index (511, 0)");
    assert_reports("before",
                   "wrote 8 bytes before the start of \"u\" (4096 bytes), at index (0, 0)",
                   "smooth -> store (");
    assert_reports("neighbour", "of \"u\"", "simulator.c:100");
    assert_reports("memmove", "wrote 4096 bytes past the end of \"u\"", "simulator.c:103");
    assert_reports("pinned", "past the end of \"pinned\" (72 bytes)", "at index (9)");
    assert_reports("local", "wrote 8 bytes past the end of a local variable (24 bytes)",
                   "simulator.c:109");
    assert_reports("unrolled", "read 8 bytes past the end of a local variable (24 bytes)",
                   "overshoot");
    assert_reports("constant", "read 8 bytes before the start of a constant (32 bytes)",
                   "simulator.c:109");
}

TEST(an_access_after_free_is_reported) {
    assert_reports("freed", "simulator.c:102) read 8 bytes of \"other\", which has been freed",
                   "launched as \"step 7\"");
    assert_reports("copy", "a copy of 8 bytes used \"other\"", "has been freed");
}

TEST(memory_that_a_gpu_cannot_reach_is_reported) {
    assert_reports("malloc", "host memory, as from malloc", "argument \"from\"");
    assert_reports("stack", "host memory", "simulator.c:102");
    assert_reports("null", "through a NULL pointer", "simulator.c:102");
    assert_reports("elsewhere", "of \"u\", which is on another GPU", "simulator.c:102");
}

TEST(what_a_gpu_would_get_wrong_is_reported) {
    assert_reports("misaligned", "in \"u\", which is not aligned to 8", "simulator.c:102");
    assert_reports("divide", "simulator.c:104) divided an integer by zero", "at index (3)");
}

TEST(the_host_touching_device_memory_is_reported) {
    assert_reports("host", "the host touched byte 24 of \"u\" (4096 bytes), which is device memory",
                   "simulator.c:200");
    const outcome *other_crash = run_self("ASAN_OPTIONS=handle_segv=0", "crash");
    assert_int_not_equal(other_crash->status, 0);
    assert_null(strstr(other_crash->text, "weft:"));
}

TEST(a_barrier_that_some_lanes_miss_is_reported) {
    assert_reports("absent",
                   "simulator.c:118) waits at a barrier that 1 of the group's 256 threads miss",
                   "Thread 70 of group 0 has ended");
    assert_reports("astray", "waits at a barrier that other threads miss", "simulator.c:116");
    assert_int_equal(run_self("", "present")->status, 0);
}

TEST(the_order_follows_the_seed) {
    const outcome first = *run_self("WEFT_SIM_SEED=7", "order");
    assert_string_equal(run_self("WEFT_SIM_SEED=7", "order")->text, first.text);
    assert_string_not_equal(run_self("WEFT_SIM_SEED=8", "order")->text, first.text);
}

WEFT_FOR(measure_wave, (i), (volatile uint32_t *, width)) { *width = weft_gpu_wave_size(); }

/* Work that nobody waits for still starts in the end, so a busy machine may see a trial early. */
TEST(work_is_deferred_but_not_for_ever) {
    volatile uint32_t *width = weft_alloc_in(weft_sim, WEFT_PINNED, "width", sizeof *width);
    int deferred = 0;
    for (int trial = 0; trial < 10; trial++) {
        *width = 0;
        weft_for(weft_sim, weft_range(1), measure_wave, width);
        deferred += *width == 0;
        while (*width == 0) usleep(1000);
    }
    assert_true(deferred > 0);
    const char *setting = getenv("WEFT_SIM_WAVE");
    assert_int_equal(*width, setting ? strtol(setting, NULL, 10) : 32);
    weft_free((void *)width);
}

/* Item 0 cannot end before the last has run. */
WEFT_FOR(relay, (i), (volatile int *, baton), (int, last)) {
    while (*baton != last - i) {
    }
    *baton = last - (int)i + 1;
}

TEST(lanes_and_queues_can_wait_for_each_other) {
    int *baton = device_array(2, sizeof *baton);
    weft_policy other;
    weft_queue_create(weft_sim, &other);
    weft_for(weft_sim, weft_range(300), relay, baton, 299);
    weft_for(weft_sim, weft_range(1), rally, (atomic_int *)baton + 1, 0);
    weft_for(other, weft_range(1), rally, (atomic_int *)baton + 1, 1);
    weft_queue_destroy(other);
    baton = downloaded(baton, 2, sizeof *baton);
    assert_true(baton[0] == 300 && baton[1] == 200);
}

TEST(processes_can_wait_for_each_other) {
    assert_string_equal(run_self("", "rally")->text, "200 hits");
    const int file = memfd_create("empty", 0);
    assert_null(weft_sim_map(weft_sim, "short", file, 8));
    assert_failed(WEFT_BAD_ARGUMENT, "the file has 0 bytes");
    assert_null(weft_sim_map(weft_seq, "host", file, 8));
    assert_failed(WEFT_BAD_ARGUMENT, "pass weft_sim");
    close(file);
    assert_null(weft_sim_map(weft_sim, "closed", -1, 8));
    assert_failed(WEFT_BAD_ARGUMENT, "descriptor -1");
}

TEST(memory_moves_between_vendors) {
    if (weft_why_unavailable(weft_cuda)) skip();
    enum { WORDS = 5000000 };
    uint64_t *sent = host_array(WORDS, sizeof *sent),
             *simulated = device_array(WORDS, sizeof *sent),
             *real = weft_alloc_array(weft_cuda, "real", WORDS, sizeof *sent);
    for (int k = 0; k < WORDS; k++) sent[k] = random_bits();
    weft_copy(weft_sim, real, uploaded(sent, WORDS, sizeof *sent), WORDS * sizeof *sent);
    weft_copy(weft_cuda, simulated, real, WORDS * sizeof *sent);
    assert_memory_equal(downloaded(simulated, WORDS, sizeof *sent), sent, WORDS * sizeof *sent);
    assert_true(!weft_can_reach(weft_sim, real) && !weft_can_reach(weft_cuda, simulated));
    weft_free(real);
}

int main(int argc, char **argv) {
    if (argc > 1) return play(argv[1]);
    const struct CMUnitTest tests[] = {
        CASE(an_access_out_of_bounds_is_reported),
        CASE(an_access_after_free_is_reported),
        CASE(memory_that_a_gpu_cannot_reach_is_reported),
        CASE(what_a_gpu_would_get_wrong_is_reported),
        CASE(the_host_touching_device_memory_is_reported),
        CASE(a_barrier_that_some_lanes_miss_is_reported),
        CASE(the_order_follows_the_seed),
        CASE(work_is_deferred_but_not_for_ever),
        CASE(lanes_and_queues_can_wait_for_each_other),
        CASE(processes_can_wait_for_each_other),
        CASE(memory_moves_between_vendors),
    };
    setenv("WEFT_BACKEND", "sim", 1);
    setenv("WEFT_SIM_DEVICES", "2", 1);
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
