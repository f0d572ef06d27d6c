#include "pes.h"

#include <sys/sysinfo.h>

typedef struct {
    unsigned char *start;
    size_t bytes;
    int mark;
} block;

static bool is_all(const unsigned char *start, size_t bytes, int value) {
    return !bytes || (*start == value && !memcmp(start, start + 1, bytes - 1));
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

static void renew(block *b, size_t bytes) {
    const size_t alignment = (size_t)8 << random_in(0, 18);
    const int how = (int)random_in(0, 7);
    if (how >= 6) {
        b->start = how % 2 ? shmem_realloc(b->start, bytes) : shrealloc(b->start, bytes);
        assert_true(is_all(b->start, least(bytes, b->bytes), b->mark));
    } else {
        if (how % 2) shmem_free(b->start);
        else shfree(b->start);
        b->start = how == 0   ? shmem_malloc(bytes)
                   : how == 1 ? shmalloc(bytes)
                   : how == 2 ? shmem_malloc_with_hints(bytes, SHMEM_MALLOC_ATOMICS_REMOTE)
                   : how == 3 ? shmem_calloc(1, bytes)
                   : how == 4 ? shmem_align(alignment, bytes)
                              : shmemalign(alignment, bytes);
        if (how == 3) assert_true(is_all(b->start, bytes, 0));
    }
    assert_int_equal(
        (uintptr_t)b->start % (how == 4 || how == 5 ? alignment : _Alignof(max_align_t)), 0);
    assert_int_equal(b->start != NULL, bytes > 0);
    b->bytes = bytes;
}

/* The previous PE fills each block, so it must lie in the same place there. */
TEST(random_blocks_are_symmetric_apart_and_keep_their_contents) {
    block blocks[24] = {{0}};
    for (int step = 0; step < 400; step++) {
        block *b = &blocks[random_in(0, COUNT_OF(blocks) - 1)];
        assert_true(is_all(b->start, b->bytes, b->mark));
        renew(b, (size_t)random_size(3 << 20) - 1);
        b->mark = 1 + step % 255;
        shmem_barrier_all();
        if (b->start) memset(shmem_ptr(b->start, next), b->mark, b->bytes);
        shmem_barrier_all();
    }
    for (block *b = blocks; b < blocks + COUNT_OF(blocks); b++) {
        assert_true(is_all(b->start, b->bytes, b->mark));
        shmem_free(b->start);
    }
}

TEST(freed_neighbours_merge_and_are_reused) {
    enum { COUNT = 3000, BYTES = 192 };
    static char *small[COUNT];
    for (int k = 0; k < COUNT; k++) small[k] = shmem_malloc(BYTES);
    char *fence = shmem_malloc(1 << 16);
    for (int k = 0; k < COUNT; k++) shmem_free(small[k * 7 % COUNT]);
    char *large = shmem_malloc((size_t)COUNT * BYTES);
    assert_true(large < fence);
    assert_ptr_equal(shmem_realloc(fence, 1 << 20), fence);
    shmem_free(large);
    shmem_free(fence);
}

static size_t machine_bytes(void) {
    struct sysinfo machine;
    sysinfo(&machine);
    return (machine.totalram + machine.totalswap) * machine.mem_unit;
}

TEST(too_much_gives_null_and_loses_nothing) {
    long *kept = symmetric(1, sizeof *kept);
    *kept = 7;
    const size_t sizes[] = {machine_bytes() / (size_t)n_pes, (size_t)1 << 50, SIZE_MAX};
    for (int k = 0; k < COUNT_OF(sizes); k++) {
        assert_null(shmem_malloc(sizes[k]));
        assert_null(shmem_align(4096, sizes[k]));
        assert_null(shmem_realloc(kept, sizes[k]));
    }
    assert_null(shmem_calloc(((size_t)1 << 63) + 1, 2));
    assert_null(shmem_align((size_t)1 << 62, 8));
    assert_int_equal(shmem_g(kept, next), 7);
    assert_non_null(symmetric(1, 1 << 20));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PE_CASE(random_blocks_are_symmetric_apart_and_keep_their_contents),
        PE_CASE(freed_neighbours_merge_and_are_reused),
        PE_CASE(too_much_gives_null_and_loses_nothing)};
    return RUN_ON_PES(tests);
}
