/* Prints each case's name, nanoseconds an operation on PE 0, and target, separated by tabs. */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRIALS = 5, TRIAL_NS = 10000000 };

int me, n_pes;
void *first_array, *second_array;
static double began, elapsed;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e9 * (double)time.tv_sec + (double)time.tv_nsec;
}

void start(void) {
    shmem_barrier_all();
    began = now();
}

void stop(void) {
    shmem_barrier_all();
    elapsed = now() - began;
}

/* Returns PE 0's time in every PE. */
static double trial(const bench_case *c, long repeats) {
    if (!c->run(repeats, c->size)) {
        fprintf(stderr, "\"%s\" gave a wrong result in PE %d\n", c->name, me);
        shmem_global_exit(EXIT_FAILURE);
    }
    shmem_barrier_all();
    const double time = shmem_double_g(&elapsed, 0);
    shmem_barrier_all();
    return time;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const bench_case *c) {
    long repeats = 2;
    trial(c, repeats); /* touches the pages */
    for (double time; (time = trial(c, repeats)) < TRIAL_NS;)
        repeats *= time < TRIAL_NS / 8.0 ? 8 : 2;
    double times[TRIALS];
    for (int k = 0; k < TRIALS; k++) times[k] = trial(c, repeats) / (double)repeats;
    qsort(times, TRIALS, sizeof *times, ascending);
    if (me == 0) printf("%s\t%.2f\t%g\n", c->name, times[TRIALS / 2], c->target);
    fflush(stdout);
}

static bool is_wanted(const bench_case *c, char **patterns) {
    for (char **pattern = patterns; *pattern; pattern++)
        if (strstr(c->name, *pattern) || (c->target > 0 && !strcmp(*pattern, "targets")))
            return true;
    return !*patterns;
}

static void measure_all(char **patterns) {
    first_array = shmem_align(4096, ARRAY_BYTES);
    second_array = shmem_align(4096, ARRAY_BYTES);
    if (n_pes < 2 || !first_array || !second_array) {
        fprintf(stderr, "this takes 2 PEs or more, with a heap of 130 MiB each\n");
        shmem_global_exit(EXIT_FAILURE);
    }
    for (const bench_case *c = transfer_cases; c->name; c++)
        if (is_wanted(c, patterns)) measure(c);
    for (const bench_case *c = collective_cases; c->name; c++)
        if (is_wanted(c, patterns)) measure(c);
}

int main(int argc, char **argv) {
    shmem_init();
    me = shmem_my_pe();
    n_pes = shmem_n_pes();
    if (argc != 2 || strcmp(argv[1], "--empty") != 0) measure_all(argv + 1);
    shmem_finalize();
}
