/* Kernels across files, static and shared libraries, and a plug-in. */
#include "linking/parts.h"
#include "support.h"

#include <dlfcn.h>

WEFT_REDUCE(twin, (i), (weft_sum_f64, sum)) { *sum += weigh(i) + weights[3 - i]; }

static double before_main;

__attribute__((constructor)) static void launch_early(void) {
    if (!weft_why_unavailable(weft_par))
        weft_reduce(weft_par, weft_range(8), in_header, &before_main);
}

TEST(a_constructor_may_launch) { assert_true(before_main == 1); }

TEST(kernels_call_into_other_files) {
    double sum = 0;
    weft_reduce(weft_par, weft_range(4), twin, &sum);
    assert_true(sum == 2222);
}

TEST(each_file_has_its_own_kernels) {
    assert_true(from_static_library() == 10.5);
    assert_true(from_shared_library() == 20.5);
}

TEST(a_plugin_may_come_and_go) {
    for (int round = 0; round < 3; round++) {
        void *plugin = dlopen(PLUGIN, RTLD_NOW);
        assert_non_null(plugin);
        double (*run)(void) = dlsym(plugin, "from_plugin");
        assert_true(run() == 30.5);
        assert_int_equal(dlclose(plugin), 0);
        assert_true(from_shared_library() == 20.5);
    }
}

TEST(all_binaries_share_the_locks) {
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    counter *counters[] = {count_in_static_library, count_in_shared_library,
                           dlsym(plugin, "count_in_plugin")};
    weft_policy queues[3];
    triple *cell = device_array(1, sizeof *cell);
    for (int k = 0; k < 3; k++) weft_queue_create(weft_par, &queues[k]);
    /* The first round also loads the code, which keeps the kernels apart. */
    for (int round = 1; round <= 2; round++) {
#pragma omp parallel for num_threads(3)
        for (int k = 0; k < 3; k++) counters[k](queues[k], cell);
        weft_fence_all();
        assert_true(((triple *)downloaded(cell, 1, sizeof *cell))->a == 3000 * round);
    }
    for (int k = 0; k < 3 && on_gpu(); k++) weft_queue_destroy(queues[k]);
    assert_int_equal(dlclose(plugin), 0);
}

static int fault_and_unload(void) {
    void *plugin = dlopen(PLUGIN, RTLD_NOW);
    void (*crash)(void) = dlsym(plugin, "crash_on_gpu");
    crash();
    return dlclose(plugin);
}

TEST(a_fault_outlives_its_plugin) {
    if (!on_gpu()) skip();
    const outcome *run = run_self("", "fault");
    assert_contains(run->text, "kernel \"crash\"");
    assert_int_equal(run->status, 1);
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return fault_and_unload();
    const struct CMUnitTest tests[] = {
        CASE(a_constructor_may_launch),      CASE(kernels_call_into_other_files),
        CASE(each_file_has_its_own_kernels), CASE(a_plugin_may_come_and_go),
        CASE(a_fault_outlives_its_plugin),   CASE(all_binaries_share_the_locks),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
