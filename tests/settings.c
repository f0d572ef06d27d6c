/* Settings, and what an error does by default. Each case runs in a process of its own. */
#include "support.h"

#include <stdio.h>

WEFT_REDUCE(count, (i), (weft_sum_f64, items)) { *items += 1; }

static int describe(void) {
    weft_description device;
    double items = 0;
    weft_reduce(weft_par, weft_range(1000), count, &items);
    weft_describe(weft_par, &device);
    return printf("%g on %s, %s\n", items, device.backend_name, device.device_name) < 0;
}

static void assert_runs(const char *environment, const char *text) {
    const outcome *run = run_self(environment, "describe");
    assert_contains(run->text, text);
    assert_int_equal(run->status, 0);
}

static void assert_stops(const char *environment, const char *text) {
    const outcome *run = run_self(environment, "describe");
    assert_contains(run->text, text);
    assert_true(run->status == 1 && !strstr(run->text, "1000 on"));
}

TEST(values_ignore_case_and_spaces) {
    assert_runs("WEFT_BACKEND=' SeRiAl\t\r'", "1000 on serial");
    assert_runs("WEFT_BACKEND=OpenMP WEFT_SYNC=' On ' WEFT_DEVICE=' 0 '", "1000 on openmp");
    assert_runs("WEFT_BACKEND=serial WEFT_CPU_ISA=PLAIN", "CPU without vectors");
    assert_runs("WEFT_BACKEND=' ' WEFT_DEVICE= WEFT_SYNC=", "1000 on ");
}

TEST(malformed_values_name_the_cure) {
    assert_stops(
        "WEFT_BACKEND=opnemp",
        "WEFT_BACKEND=\"opnemp\" is unknown; unset it, or use one of: seq, serial, openmp, cuda");
    assert_stops("WEFT_BACKEND=se", "WEFT_BACKEND=\"se\"");
    assert_stops("WEFT_BACKEND=serial%s", "WEFT_BACKEND=\"serial%s\"");
    assert_stops("WEFT_DEVICE=1x", "WEFT_DEVICE=\"1x\" is malformed");
    assert_stops("WEFT_DEVICE=-1", "whole number");
    assert_stops("WEFT_DEVICE=99999999999999999999", "whole number");
    assert_stops("WEFT_SYNC=2", "WEFT_SYNC=\"2\"");
    assert_stops("WEFT_CPU_ISA=sse", "plain, avx2, avx512");
}

TEST(a_missing_gpu_is_an_error_only_if_asked_for) {
    assert_stops("WEFT_BACKEND=cuda CUDA_VISIBLE_DEVICES=-1", "the cuda back end is unavailable: ");
    const outcome *run = run_self("WEFT_BACKEND=auto CUDA_VISIBLE_DEVICES=-1", "describe");
    assert_true(run->status == 0 && !strncmp(run->text, "1000 on openmp", 14));
}

TEST(a_handler_gets_the_error_and_weft_recovers) {
    double items = 77;
    weft_finalize();
    setenv("WEFT_BACKEND", "abacus", 1);
    assert_int_equal(weft_reduce(weft_par, weft_range(5), count, &items), WEFT_BAD_SETTING);
    assert_failed(WEFT_BAD_SETTING, "abacus");
    assert_contains(weft_why_unavailable(weft_par), "abacus");
    assert_true(items == 77);
    setenv("WEFT_BACKEND", "seq", 1);
    assert_int_equal(weft_reduce(weft_par, weft_range(5), count, &items), WEFT_OK);
    assert_true(items == 5);
    weft_fence((weft_policy){.backend = 99});
    assert_failed(WEFT_BAD_ARGUMENT, "policy is not valid");
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return describe();
    const struct CMUnitTest tests[] = {
        CASE(values_ignore_case_and_spaces),
        CASE(malformed_values_name_the_cure),
        CASE(a_missing_gpu_is_an_error_only_if_asked_for),
        CASE(a_handler_gets_the_error_and_weft_recovers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
