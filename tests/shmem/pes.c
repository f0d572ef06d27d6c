#include "pes.h"

#include <pthread.h>

int me, n_pes, next, previous;
shmem_ctx_t reversed;

static void *blocks[256], *heap_place;
static int block_count;

void *symmetric(size_t count, size_t size) {
    assert_true(block_count < COUNT_OF(blocks));
    void *block = blocks[block_count++] = shmem_calloc(count, size);
    assert_non_null(block);
    return block;
}

void *symmetric_place(void) {
    static _Alignas(64) char static_place[PLACE_BYTES];
    static int turn;
    void *place = turn++ % 3 ? heap_place : static_place;
    shmem_barrier_all();
    memset(place, 0, PLACE_BYTES);
    shmem_barrier_all();
    return place;
}

int end_on_pes(void **state) {
    shmem_barrier_all();
    while (block_count > 0) shmem_free(blocks[--block_count]);
    return end_test(state);
}

typedef struct {
    pthread_t id;
    void (*body)(int thread);
    int number;
} thread;

static void *run_thread(void *argument) {
    const thread *self = argument;
    self->body(self->number);
    return NULL;
}

void on_threads(int count, void (*body)(int thread)) {
    thread threads[8];
    assert_true(count <= COUNT_OF(threads));
    for (int k = 0; k < count; k++) {
        threads[k] = (thread){.body = body, .number = k};
        assert_int_equal(pthread_create(&threads[k].id, NULL, run_thread, &threads[k]), 0);
    }
    for (int k = 0; k < count; k++) pthread_join(threads[k].id, NULL);
}

int run_on_pes(const struct CMUnitTest *tests, size_t count) {
    setenv("CMOCKA_TEST_ABORT", "1", true); /* the others would wait for a PE that skipped ahead */
    shmem_init();
    me = shmem_my_pe();
    n_pes = shmem_n_pes();
    next = (me + 1) % n_pes;
    previous = (me + n_pes - 1) % n_pes;
    if (me != 0 && !freopen("/dev/null", "w", stdout)) return EXIT_FAILURE;
    shmem_team_t backwards;
    heap_place = shmem_malloc(PLACE_BYTES);
    if (!heap_place ||
        shmem_team_split_strided(SHMEM_TEAM_WORLD, n_pes - 1, -1, n_pes, NULL, 0, &backwards) ||
        shmem_team_create_ctx(backwards, 0, &reversed))
        return EXIT_FAILURE;
    const int failures = _cmocka_run_group_tests("shmem", tests, count, NULL, NULL);
    shmem_finalize();
    return failures;
}
