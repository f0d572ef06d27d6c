/* How the OpenMP back end uses its threads. */
#include "support.h"

#include <fenv.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 20 };

/* Returns once `wanted` items are in here together, which proves that they run in parallel. */
static bool meet(atomic_int *arrived, int wanted) {
    ++*arrived;
    for (const double start = omp_get_wtime(); *arrived < wanted; sched_yield())
        if (omp_get_wtime() - start > PATIENCE_SECONDS) return false;
    return true;
}

WEFT_HOST_FOR(meet_for, (i), (atomic_int *, arrived), (bool *, met)) { met[i] = meet(arrived, 4); }
WEFT_HOST_REDUCE(meet_reduce, (i), (weft_sum_f64, met), (atomic_int *, arrived)) {
    *met += meet(arrived, 4);
}
WEFT_HOST_SCAN(meet_scan, (i), (weft_sum_f64, met, final), (atomic_int *, arrived)) {
    *met += meet(&arrived[final], 4);
}

TEST(four_slow_items_run_in_parallel) {
    omp_set_num_threads(4);
    for (int dynamic = 0; dynamic < 2; dynamic++) {
        const weft_policy policy =
            weft_with_schedule(weft_openmp, dynamic ? WEFT_DYNAMIC : WEFT_STATIC);
        atomic_int arrived[4] = {0};
        bool met[4] = {false};
        double reduced = 0, scanned = 0;
        weft_for(policy, weft_range(4), meet_for, &arrived[0], met);
        weft_reduce(policy, weft_range(4), meet_reduce, &reduced, &arrived[1]);
        weft_scan(policy, weft_range(4), meet_scan, &scanned, &arrived[2]);
        assert_true(met[0] && met[1] && met[2] && met[3] && reduced == 4 && scanned == 4);
    }
}

WEFT_HOST_FOR(note_thread, (i), (int *, thread), (unsigned, microseconds)) {
    if (microseconds) usleep(microseconds);
    thread[i] = omp_get_thread_num();
}

/* Launches cheaply until Weft has seen that, which noise can only delay. */
static bool settles_on_the_caller(void) {
    int thread[4] = {0};
    for (int launch = 0; launch < 10000; launch++) {
        weft_for(weft_openmp, weft_range(4), note_thread, thread, 0);
        if (thread[1] + thread[2] + thread[3] == 0) return true;
    }
    return false;
}

TEST(a_launch_follows_its_measured_cost) {
    int thread[4] = {0};
    omp_set_num_threads(4);
    assert_true(settles_on_the_caller());
    weft_for(weft_openmp, weft_range(4), note_thread, thread, 2000);
    assert_true(thread[1] != thread[2] && thread[2] != thread[3] && thread[1] != thread[3]);
    weft_for(weft_openmp, weft_range(4), note_thread, thread, 2000);
    assert_memory_equal(thread, ((int[]){0, 1, 2, 3}), sizeof thread);
    for (int k = 0; k < 30; k++) weft_for(weft_openmp, weft_range(4), note_thread, thread, 0);
    weft_for(weft_openmp, weft_range(4), note_thread, thread, 2000);
    assert_memory_equal(thread, ((int[]){0, 1, 2, 3}), sizeof thread);
    assert_true(settles_on_the_caller());
}

/* Item 0 holds its thread until all the others are done, which a static share would prevent. */
WEFT_HOST_FOR(outlast, (i), (atomic_int *, done), (bool *, saw_all)) {
    if (i == 0) *saw_all = meet(done, 16);
    else ++*done;
}

static bool balances(weft_policy policy) {
    atomic_int done = 0;
    bool saw_all = false;
    omp_set_num_threads(2);
    weft_for(policy, weft_range(16), outlast, &done, &saw_all);
    return saw_all;
}

TEST(a_dynamic_schedule_balances_uneven_items) {
    assert_true(balances(weft_with_schedule(weft_openmp, WEFT_DYNAMIC)));
    assert_int_equal(run_self("OMP_SCHEDULE=dynamic", "balance")->status, 0);
}

WEFT_HOST_REDUCE(team_size, (i), (weft_max_i32, most)) {
    weft_join(weft_max_i32, most, omp_get_num_threads());
}

TEST(honours_the_thread_settings) {
    assert_string_equal(run_self("OMP_NUM_THREADS=3", "count")->text, "3\n");
    assert_string_equal(run_self("OMP_NUM_THREADS=1", "count")->text, "1\n");
    assert_contains(run_self("OMP_NUM_THREADS=5 OMP_THREAD_LIMIT=2", "count")->text, "2\n");
}

WEFT_HOST_SCAN(count_up, (i), (weft_sum_f64, count, final), (double *, out)) {
    *count += 1;
    if (final) out[i] = *count;
}

static bool scans_correctly(void) {
    enum { N = 300000 };
    double *out = weft_alloc(weft_openmp, "out", N * sizeof *out), total = 0;
    weft_scan(weft_openmp, weft_range(N), count_up, &total, out);
    bool right = total == N;
    for (int i = 0; i < N; i++) right &= out[i] == i + 1;
    weft_free(out);
    return right;
}

TEST(works_inside_a_parallel_region) {
    for (int levels = 2; levels >= 1; levels--) {
        int right = 0;
        omp_set_max_active_levels(levels);
        omp_set_num_threads(2);
#pragma omp parallel num_threads(3) reduction(+ : right)
        right += scans_correctly();
        assert_int_equal(right, 3);
    }
}

WEFT_HOST_REDUCE(thirds, (i), (weft_sum_f64, sum), (double, three)) { *sum += 1 / three; }

TEST(threads_round_as_the_caller_does) {
    double threaded = 0, serial = 1;
    omp_set_num_threads(4);
    assert_true(scans_correctly()); /* so that the threads exist before the change */
    fesetround(FE_UPWARD);
    weft_reduce(weft_openmp, weft_range(100000), thirds, &threaded, 3);
    weft_reduce(weft_serial, weft_range(100000), thirds, &serial, 3);
    fesetround(FE_TONEAREST);
    assert_true(threaded == serial);
}

TEST(works_in_a_forked_child) {
    assert_string_equal(run_self("OMP_NUM_THREADS=3", "fork")->text, "3\n");
    omp_set_num_threads(2);
    assert_true(scans_correctly());
    const pid_t child = fork();
    if (child == 0) {
        alarm(PATIENCE_SECONDS);
        _exit(!scans_correctly());
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "balance")) return !balances(weft_openmp);
    if (argc > 1 && !strcmp(argv[1], "fork") && fork() > 0) return wait(NULL) < 0;
    if (argc > 1) {
        int32_t threads = 0;
        weft_reduce(weft_openmp, weft_range(1000), team_size, &threads);
        return printf("%d\n", threads) < 0;
    }
    const struct CMUnitTest tests[] = {
        CASE(four_slow_items_run_in_parallel),
        CASE(a_launch_follows_its_measured_cost),
        CASE(a_dynamic_schedule_balances_uneven_items),
        CASE(honours_the_thread_settings),
        CASE(works_inside_a_parallel_region),
        CASE(threads_round_as_the_caller_does),
        CASE(works_in_a_forked_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
