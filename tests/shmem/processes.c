/* A PE is an ordinary process: it forks, runs programs and kernels, and has large static arrays. */
#include "pes.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int status_of(pid_t child) {
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static volatile long in_data = 1, in_bss;

TEST(a_child_and_its_parent_see_nothing_of_each_other) {
    volatile long *on_heap = symmetric(1, sizeof *on_heap);
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    in_data = in_bss = *on_heap = 2;
    const pid_t child = fork();
    if (child == 0) {
        const bool is_intact =
            read(gate[0], &(char){0}, 1) == 1 && in_data == 2 && in_bss == 2 && *on_heap == 2;
        in_data = in_bss = *on_heap = 4;
        setenv("SET_BY_THE_CHILD", "1", true);
        if (fork() == 0) in_bss = 5, _exit(0);
        _exit(wait(NULL) > 0 && is_intact && in_bss == 4 ? 0 : 1);
    }
    in_data = in_bss = *on_heap = 3;
    assert_int_equal(write(gate[1], "", 1), 1);
    assert_int_equal(status_of(child), 0);
    close(gate[0]), close(gate[1]);
    shmem_barrier_all();
    assert_true(in_data == 3 && in_bss == 3 && *on_heap == 3 && !getenv("SET_BY_THE_CHILD"));
    assert_int_equal(shmem_long_g((long *)&in_bss, next), 3);
}

TEST(a_program_that_a_pe_runs_is_a_job_of_its_own) {
    in_bss = 6;
    const outcome *child = run_self("", "alone");
    assert_string_equal(child->text, "PE 0 of 1, with 0\n");
    assert_true(child->status == 0 && in_bss == 6);
    assert_string_equal(shell("ls -l /proc/self/fd | grep -c memfd")->text, "0\n");
}

static char sparse[256 << 20];

static size_t bytes_in_memory(void) {
    static unsigned char states[sizeof sparse / 4096];
    const size_t page = (size_t)getpagesize(), pages = sizeof sparse / page - 1;
    assert_int_equal(mincore(sparse + -(uintptr_t)sparse % page, pages * page, states), 0);
    size_t count = 0;
    for (size_t k = 0; k < pages; k++) count += states[k] & 1;
    return count * page;
}

TEST(unused_static_memory_costs_nothing_even_in_a_fork) {
    shmem_char_p(&sparse[sizeof sparse / 2], 9, next);
    shmem_barrier_all();
    const pid_t child = fork();
    if (child == 0) _exit(sparse[sizeof sparse / 2]);
    assert_int_equal(status_of(child), 9);
    assert_true(bytes_in_memory() <= 6 << 20);
}

/* Meanwhile the keeper moves them to huge pages. */
TEST(updates_of_a_large_static_array_all_count) {
    enum { WORDS = 1 << 20, STEP = 61, PASSES = 60 };
    static long counts[WORDS];
    for (int pass = 0; pass < PASSES; pass++) {
        for (int k = 0; k < WORDS; k += STEP) shmem_atomic_inc(&counts[k], (me + pass % 2) % n_pes);
        usleep(500);
    }
    shmem_barrier_all();
    for (int k = 0; k < WORDS; k++)
        if (counts[k] != (k % STEP ? 0 : PASSES)) fail();
}

WEFT_FOR(slow_fill, (i), (long *, out), (long, value)) {
    long sum = 0;
    for (long k = 0; k < value; k++) sum += (k ^ i) & 1;
    out[i] = 2 * sum;
}

TEST(a_barrier_finishes_the_kernels_before_it) {
    enum { COUNT = 2000 };
    static long arrived[COUNT];
    long *pinned = weft_alloc_in(weft_par, WEFT_PINNED, "pinned", sizeof arrived);
    weft_for(weft_par, weft_range(COUNT), slow_fill, pinned, 1000);
    shmem_barrier_all();
    shmem_put(arrived, pinned, COUNT, next);
    shmem_barrier_all();
    for (int k = 0; k < COUNT; k++) assert_int_equal(arrived[k], 1000);
    weft_free(pinned);
}

static int run_alone(void) {
    shmem_init();
    printf("PE %d of %d, with %ld\n", shmem_my_pe(), shmem_n_pes(), in_bss++);
    shmem_finalize();
    return 0;
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return run_alone();
    require_backend();
    const struct CMUnitTest tests[] = {PE_CASE(a_child_and_its_parent_see_nothing_of_each_other),
                                       PE_CASE(a_program_that_a_pe_runs_is_a_job_of_its_own),
                                       PE_CASE(unused_static_memory_costs_nothing_even_in_a_fork),
                                       PE_CASE(updates_of_a_large_static_array_all_count),
                                       PE_CASE(a_barrier_finishes_the_kernels_before_it)};
    return RUN_ON_PES(tests);
}
