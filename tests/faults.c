/* What only a GPU can get wrong. A fault spoils its process, so each case has its own. */
#undef NDEBUG
#include "support.h"

#include <assert.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

WEFT_FOR(innocent, (i), (int *, out), (const int *, optional)) {
    out[i] = optional ? optional[i] : 1;
}
WEFT_FOR(culprit, (i), (int *, good), (int *, bad), (int64_t, offset)) {
    bad[i + offset] = good[i];
}
WEFT_REDUCE(checked, (i), (weft_sum_i32, sum), (int, limit)) {
    if (i >= limit) abort();
    *sum += 1;
}

WEFT_FOR(asserting, (i), (int, limit)) { assert(i < limit); }

// NOLINTNEXTLINE(misc-no-recursion): this is what is tested
static double sink(int depth) { return depth ? 1 / (1 + sink(depth - 1)) : 1; }
WEFT_REDUCE(recursing, (i), (weft_sum_f64, sum), (int, depth)) { *sum += sink(depth); }

static void print_error_only(weft_status status, const char *message) {
    printf("status %d: %.40s\n", status, message);
}

static int play(const char *scenario) {
    int *good = weft_alloc(weft_par, "good", 4096), sum = 0;
    /* Unreadable, so that it also faults where the GPU can reach the host's memory. */
    int *host = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!strcmp(scenario, "fork")) {
        if (fork() == 0) weft_fence(weft_par);
        else if (wait(&sum) > 0)
            printf("child %d, parent %d\n", WEXITSTATUS(sum), weft_fence(weft_par));
    } else if (!strcmp(scenario, "abort")) {
        weft_reduce(weft_par, weft_range(100000), checked, &sum, 99999);
    } else if (!strcmp(scenario, "assert")) {
        weft_for(weft_par, weft_range(100000), asserting, 7);
    } else if (!strcmp(scenario, "deep") || !strcmp(scenario, "bottomless")) {
        double ratio;
        weft_reduce(weft_par, weft_range(1), recursing, &ratio, scenario[0] == 'd' ? 1000 : -1);
        printf("%.6f\n", ratio);
    } else if (!strcmp(scenario, "stays")) {
        weft_on_error(print_error_only);
        weft_for(weft_par, weft_range(8), culprit, good, NULL, 0);
        weft_fence(weft_par);
        weft_for(weft_par, weft_range(8), innocent, good, NULL);
        weft_alloc(weft_par, "more", 8);
    } else {
        const bool wild = !strcmp(scenario, "wild");
        for (int k = 0; k < 5; k++) weft_for(weft_par, weft_range(8), innocent, good, NULL);
        weft_for(weft_with_label(weft_par, "step 7"), weft_range(8), culprit, good,
                 wild ? good : host, wild ? 1LL << 40 : 0);
        if (!strcmp(scenario, "exit")) return 0;
        for (int k = 0; k < 5000; k++) weft_for(weft_par, weft_range(8), innocent, good, NULL);
        weft_fence(weft_par);
    }
    return 0;
}

static const char *failure(const char *environment, const char *scenario) {
    const outcome *run = run_self(environment, scenario);
    assert_int_equal(run->status, 1);
    return run->text;
}

TEST(a_fault_names_the_kernel_and_the_pointer) {
    const char *text = failure("", "host");
    if (backend_in_use() == WEFT_CUDA) assert_contains(text, "CUDA_ERROR_ILLEGAL_ADDRESS (700)");
    assert_contains(text, "kernel \"culprit\"");
    assert_contains(text, "launched as \"step 7\"");
    assert_contains(text, "argument \"bad\"");
    assert_true(!strstr(text, "argument \"good\"") && !strstr(text, "innocent"));
}

TEST(a_fault_with_good_pointers_names_the_kernel) {
    assert_contains(failure("", "wild"), "kernel \"culprit\"");
    assert_contains(failure("WEFT_SYNC=1", "wild"), "kernel \"culprit\"");
}

TEST(a_fault_ends_the_wait_for_a_result) {
    assert_contains(failure("", "abort"), "kernel \"checked\"");
}

TEST(a_fault_that_nobody_waits_for_still_fails_the_program) {
    assert_contains(failure("", "exit"), "kernel \"culprit\"");
}

TEST(a_failed_assert_shows_its_condition) {
    const char *text = failure("", "assert");
    assert_contains(text, "faults.c:22: ");
    assert_contains(text, "Assertion `i < limit' failed");
    assert_null(strstr(strstr(text, "Assertion") + 1, "Assertion"));
    assert_contains(text, "kernel \"asserting\"");
}

TEST(recursion_stops_at_the_stack_that_it_was_given) {
    assert_contains(failure("", "bottomless"), "the recursion of sink() (");
    assert_contains(failure("WEFT_STACK_BYTES=2000", "deep"), "raise WEFT_STACK_BYTES");
    assert_string_equal(run_self("WEFT_STACK_BYTES=80000", "deep")->text, "0.618034\n");
}

TEST(a_fault_stays) {
    int reports = 0;
    for (const char *text = run_self("", "stays")->text; (text = strstr(text, "status 6: "));
         text++)
        reports++;
    assert_int_equal(reports, 3);
}

TEST(a_forked_child_is_refused_the_gpu) {
    const char *text = run_self("", "fork")->text;
    assert_contains(text, "a forked child cannot use the GPU");
    assert_contains(text, "child 1, parent 0");
}

TEST(the_default_device_follows_the_rank_or_the_setting) {
    assert_contains(run_self("OMPI_COMM_WORLD_LOCAL_RANK=1000", "fork")->text, "parent 0");
    assert_contains(failure("WEFT_DEVICE=1000", "fork"), "WEFT_DEVICE=1000 names no GPU");
    if (backend_in_use() == WEFT_CUDA) failure("WEFT_BACKEND=auto WEFT_DEVICE=1000", "fork");
}

int main(int argc, char **argv) {
    if (argc > 1) return play(argv[1]);
    const struct CMUnitTest tests[] = {
        CASE(a_fault_names_the_kernel_and_the_pointer),
        CASE(a_fault_with_good_pointers_names_the_kernel),
        CASE(a_fault_ends_the_wait_for_a_result),
        CASE(a_fault_that_nobody_waits_for_still_fails_the_program),
        CASE(a_failed_assert_shows_its_condition),
        CASE(recursion_stops_at_the_stack_that_it_was_given),
        CASE(a_fault_stays),
        CASE(a_forked_child_is_refused_the_gpu),
        CASE(the_default_device_follows_the_rank_or_the_setting),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
