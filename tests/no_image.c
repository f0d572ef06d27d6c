/* Linked only for a GPU that does not exist, so that any real one lacks its code. */
#include "support.h"

#include <stdio.h>

WEFT_REDUCE(count, (i), (weft_sum_i32, items)) { *items += 1; }

static int count_thrice(void) {
    for (int k = 0; k < 3; k++) {
        int32_t items = 0;
        weft_reduce(weft_par, weft_range(5), count, &items);
        printf("counted %d\n", items);
        weft_finalize();
    }
    return 0;
}

TEST(falls_back_to_the_cpu_and_says_so_once) {
    if (backend_in_use() != WEFT_CUDA) skip();
    const outcome *run = run_self("WEFT_BACKEND=auto", "count");
    assert_int_equal(run->status, 0);
    assert_contains(run->text, "counted 5\ncounted 5\ncounted 5\n");
    assert_contains(run->text, "weft: running on the CPU, because this binary has no code for");
    assert_null(strstr(strstr(run->text, "weft: ") + 1, "weft: "));
}

TEST(asking_for_the_gpu_is_an_error) {
    weft_reduce(weft_par, weft_range(5), count, &(int32_t){0});
    assert_failed(WEFT_UNAVAILABLE, "only for compute_999; link it with weftcc --weft-targets=s");
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return count_thrice();
    const struct CMUnitTest tests[] = {CASE(falls_back_to_the_cpu_and_says_so_once),
                                       CASE(asking_for_the_gpu_is_an_error)};
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
