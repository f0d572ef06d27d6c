/* Ordering, queues, devices and host threads. */
#include "support.h"

#include <dlfcn.h>
#include <pthread.h>

enum { N = 20000, THREADS = 4 };

/* Slow enough on a GPU that the host runs far ahead. */
static uint64_t churn(uint64_t x, int rounds) {
    while (rounds-- > 0) x = (x ^ x >> 7) * 6364136223846793005U + 1;
    return x;
}

WEFT_FOR(advance, (i), (uint64_t *, x), (int, rounds)) { x[i] = churn(x[i], rounds); }
WEFT_FOR(advance_into, (i), (const volatile uint64_t *, from), (uint64_t *, to), (int, rounds)) {
    const uint64_t late = churn((uint64_t)i, rounds) == 0;
    to[i] = from[i + late];
}
WEFT_REDUCE(count_equal, (i), (weft_sum_i64, count), (const uint64_t *, x), (uint64_t, wanted)) {
    *count += x[i] == wanted;
}
WEFT_SCAN(count_up, (i), (weft_sum_i64, count, final), (int64_t, step)) { *count += step; }

static bool all_equal(weft_policy policy, const uint64_t *x, uint64_t wanted) {
    int64_t count = 0;
    weft_reduce(policy, weft_range(N), count_equal, &count, x, wanted);
    return count == N;
}

static int slow(void) { return on_gpu() && backend_in_use() != WEFT_SIM ? 100000 : 20; }

TEST(each_queue_runs_in_order) {
    weft_policy queues[3] = {weft_par};
    uint64_t *x[3];
    weft_queue_create(weft_par, &queues[1]);
    weft_queue_create(weft_par, &queues[2]);
    for (int q = 0; q < 3; q++) x[q] = weft_alloc_in(queues[q], WEFT_PINNED, "x", N * sizeof **x);
    for (int step = 0; step < 30; step++)
        weft_for(queues[step % 3], weft_range(N), advance, x[step % 3], 100 + step % 3);
    for (int q = 0; q < 3; q++) {
        weft_fence(queues[q]);
        assert_int_equal(x[q][N - 1], churn(0, 10 * (100 + q)));
        weft_free(x[q]);
    }
    assert_int_equal(weft_queue_destroy(queues[1]) | weft_queue_destroy(queues[2]), WEFT_OK);
}

TEST(memory_is_safe_on_every_queue) {
    weft_policy other;
    weft_queue_create(weft_par, &other);
    uint64_t *out = device_array(N, sizeof *out);
    for (int pinned = 0; pinned < 2; pinned++) {
        const weft_space space = pinned ? WEFT_PINNED : WEFT_DEVICE;
        uint64_t *in = weft_alloc_in(weft_par, space, "in", N * sizeof *in);
        weft_fill(other, in, N, 7);
        weft_for(other, weft_range(N), advance_into, in, out, slow());
        weft_free(in);
        uint64_t *successor = weft_alloc_in(weft_par, space, "successor", N * sizeof *in);
        assert_true(all_equal(other, out, 7));

        /* The zeroing now stands behind a slow kernel on the default queue. */
        weft_for(weft_par, weft_range(N), advance, successor, slow());
        weft_free(successor);
        uint64_t *fresh = weft_alloc_in(weft_par, space, "fresh", N * sizeof *in);
        assert_true(all_equal(other, fresh, 0));
        weft_free(fresh);
    }
    weft_queue_destroy(other);
}

TEST(a_destroyed_queue_is_refused) {
    weft_policy queue;
    weft_queue_create(weft_par, NULL);
    assert_failed(WEFT_BAD_ARGUMENT, "NULL");
    weft_queue_create(weft_par, &queue);
    assert_int_equal(weft_queue_destroy(queue), WEFT_OK);
    if (!on_gpu()) return;
    weft_policy successor;
    weft_queue_create(weft_par, &successor);
    weft_queue_destroy(queue);
    assert_failed(WEFT_BAD_ARGUMENT, "destroyed");
    assert_int_equal(weft_queue_destroy(successor), WEFT_OK);
    weft_queue_wrap(weft_par, (void *)2,
                    &queue); // NOLINT(performance-no-int-to-ptr): cudaStreamPerThread
    assert_failed(WEFT_BAD_ARGUMENT, "per-thread");
    weft_queue_destroy(weft_par);
    assert_failed(WEFT_BAD_ARGUMENT, "default queue");
}

static void *driver_call(const char *name) {
    void *address = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
    assert_non_null(address);
    return address;
}

TEST(shares_streams_and_memory_with_other_libraries) {
    weft_policy queue;
    void *stream = &queue, *seen = NULL;
    if (!on_gpu()) {
        weft_queue_wrap(weft_par, stream, &queue);
        assert_failed(WEFT_BAD_ARGUMENT, "GPU stream");
        return;
    }
    if (backend_in_use() != WEFT_CUDA) skip();
    int (*create)(void **, unsigned) = driver_call("cuStreamCreate"),
                           (*destroy)(void *) = driver_call("cuStreamDestroy_v2");
    int (*allocate)(uint64_t **, size_t) = driver_call("cuMemAlloc_v2"),
                                 (*release)(void *) = driver_call("cuMemFree_v2");
    int (*set)(void *, unsigned char, size_t, void *) = driver_call("cuMemsetD8Async");
    uint64_t *theirs = NULL, *ours = device_array(N, sizeof *ours);
    assert_int_equal(create(&stream, 1) | allocate(&theirs, N * sizeof *theirs), 0);
    weft_queue_wrap(weft_par, stream, &queue);
    weft_queue_stream(queue, &seen);
    assert_ptr_equal(seen, stream);
    assert_true(weft_locate(theirs).space == WEFT_DEVICE && !weft_can_reach(weft_seq, theirs));

    assert_int_equal(set(theirs, 0, N * sizeof *theirs, stream), 0);
    weft_for(queue, weft_range(N), advance, theirs, slow());
    assert_true(all_equal(queue, theirs, churn(0, slow())));
    weft_reduce(queue, weft_range(N), count_equal, (int64_t *)theirs, ours, 0);
    weft_queue_destroy(queue);
    assert_int_equal(*(int64_t *)downloaded(theirs, 1, 8), N);

    /* The default queue is ordered with the vendor's default stream. */
    weft_for(weft_par, weft_range(N), advance, ours, slow());
    assert_int_equal(set(ours, 1, N * sizeof *ours, NULL), 0);
    assert_true(all_equal(weft_par, ours, 0x0101010101010101));
    assert_int_equal(destroy(stream) | release(theirs), 0);
}

static void *work(void *identity) {
    const int me = *(int *)identity;
    weft_policy policy = weft_par;
    bool right = me % 2 == 0 || !weft_queue_create(weft_par, &policy);
    for (int round = 0; round < 50 && right; round++) {
        uint64_t *x = weft_alloc(policy, "x", N * sizeof *x);
        int64_t total = 0;
        weft_for(policy, weft_range(N), advance, x, me + round % 3);
        weft_scan(policy, weft_range(N), count_up, &total, me);
        right = all_equal(policy, x, churn(0, me + round % 3)) && total == (int64_t)me * N;
        weft_free(x);
    }
    if (me % 2) weft_queue_destroy(policy);
    return right ? identity : NULL;
}

TEST(host_threads_may_call_at_once) {
    pthread_t threads[THREADS];
    int identities[THREADS];
    weft_finalize(); /* so that they also race to start Weft */
    for (int t = 0; t < THREADS; t++) {
        identities[t] = t;
        assert_int_equal(pthread_create(&threads[t], NULL, work, &identities[t]), 0);
    }
    for (int t = 0; t < THREADS; t++) {
        void *right = NULL;
        pthread_join(threads[t], &right);
        assert_non_null(right);
    }
}

TEST(every_device_works_and_no_other) {
    weft_description all, one;
    weft_describe(weft_par, &all);
    uint64_t *gathered = device_array(N, sizeof *gathered);
    for (int d = 0; d < all.device_count; d++) {
        const weft_policy policy = weft_with_device(weft_par, d);
        uint64_t *x = weft_alloc(policy, "x", N * sizeof *x);
        weft_describe(policy, &one);
        assert_int_equal(one.device, d);
        weft_for(policy, weft_range(N), advance, x, d + 1);
        weft_copy(weft_par, gathered, x, N * sizeof *x);
        assert_true(all_equal(weft_par, gathered, churn(0, d + 1)));
        weft_free(x);
    }
    assert_null(weft_alloc(weft_with_device(weft_par, all.device_count), "x", 8));
    assert_failed(WEFT_UNAVAILABLE, "device");
    weft_fence(weft_with_device(weft_par, -1));
    assert_failed(WEFT_UNAVAILABLE, "-1");
}

TEST(finalize_is_repeatable_and_spares_live_memory) {
    uint64_t *x = weft_alloc(weft_par, "x", N * sizeof *x);
    weft_for(weft_par, weft_range(N), advance, x, 3);
    assert_int_equal(weft_finalize(), WEFT_OK);
    assert_true(all_equal(weft_par, x, churn(0, 3)));
    weft_free(x);
    for (int k = 0; k < 2; k++) assert_int_equal(weft_finalize(), WEFT_OK);
    assert_true(all_equal(weft_par, device_array(N, sizeof *x), 0));
}

WEFT_HOST_FOR(fill_inside, (i), (int64_t *, x)) { weft_fill(weft_par, x, 1, 5); }

TEST(a_cpu_kernel_cannot_fill_gpu_memory) {
    int64_t *x = device_array(1, sizeof *x);
    weft_for(weft_serial, weft_range(1), fill_inside, x);
    if (on_gpu()) assert_failed(WEFT_BAD_ARGUMENT, "outside the kernel");
    else assert_int_equal(*x, 5);
}

TEST(a_cpu_launch_refuses_a_result_on_the_gpu) {
    int64_t *total = device_array(1, sizeof *total);
    const weft_status status = weft_scan(weft_serial, weft_range(3), count_up, total, 1);
    if (on_gpu()) assert_failed(WEFT_BAD_ARGUMENT, "on a GPU");
    else assert_true(status == WEFT_OK && *total == 3);
}

/* In a process where only another library has used the GPU. */
static int read_foreign_memory(void) {
    void *context = NULL, *theirs = NULL;
    uint64_t word = 0;
    if (!dlopen("libcuda.so.1", RTLD_NOW) || !weft_can_reach(weft_seq, &word)) return 1;
    int (*start)(unsigned) = driver_call("cuInit"),
        (*enter)(void *) = driver_call("cuCtxSetCurrent");
    int (*retain)(void **, int) = driver_call("cuDevicePrimaryCtxRetain"),
                           (*allocate)(void **, size_t) = driver_call("cuMemAlloc_v2");
    int (*set)(void *, unsigned char, size_t) = driver_call("cuMemsetD8_v2");
    if (start(0) || retain(&context, 0) || enter(context) || allocate(&theirs, 8) ||
        set(theirs, 1, 8))
        return 2;
    weft_copy(weft_serial, &word, theirs, 8);
    return word != 0x0101010101010101;
}

TEST(knows_gpu_memory_that_came_before_it) {
    if (backend_in_use() != WEFT_CUDA) skip();
    assert_int_equal(run_self("", "foreign")->status, 0);
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return read_foreign_memory();
    const struct CMUnitTest tests[] = {
        CASE(each_queue_runs_in_order),
        CASE(memory_is_safe_on_every_queue),
        CASE(a_destroyed_queue_is_refused),
        CASE(shares_streams_and_memory_with_other_libraries),
        CASE(knows_gpu_memory_that_came_before_it),
        CASE(host_threads_may_call_at_once),
        CASE(every_device_works_and_no_other),
        CASE(finalize_is_repeatable_and_spares_live_memory),
        CASE(a_cpu_kernel_cannot_fill_gpu_memory),
        CASE(a_cpu_launch_refuses_a_result_on_the_gpu),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
