/* weft_view_copy and weft_view_fill against loops over every index. */
#include "support.h"

#include <sys/resource.h>

static const weft_space spaces[] = {WEFT_DEVICE, WEFT_DEVICE, WEFT_HOST, WEFT_PINNED};

/* A view of random strides into a block, which `data` is an offset of for now. Returns the block's
 * bytes. */
static int64_t scatter(weft_any_view *view, int64_t *offset) {
    int order[WEFT_MAX_VIEW_RANK] = {0};
    const bool shuffles = random_bits() % 3, is_dense = random_bits() % 3 == 0;
    for (int k = 0; k < view->rank; k++) {
        const int other = shuffles ? (int)random_in(0, k) : k;
        order[k] = order[other];
        order[other] = k;
    }
    int64_t pitch = 1, first = is_dense ? 0 : random_in(0, 3);
    const int64_t start = first;
    for (int k = 0; k < view->rank; k++) {
        const int d = order[k];
        const int64_t stride = pitch * (is_dense || random_bits() % 5 ? 1 : 2);
        const bool reverses = !is_dense && random_bits() % 6 == 0;
        view->stride[d] = reverses ? -stride : stride;
        first += reverses ? (view->extent[d] - 1) * stride : 0;
        pitch = stride * view->extent[d] + (is_dense || random_bits() % 3 ? 0 : random_in(1, 2));
    }
    *offset = first * (int64_t)view->size;
    return (start + pitch) * (int64_t)view->size;
}

static int64_t offset_of(const weft_any_view *view, int64_t number) {
    int64_t offset = 0;
    for (int d = 0; d < view->rank; number /= view->extent[d++])
        offset += number % view->extent[d] * view->stride[d];
    return offset * (int64_t)view->size;
}

static weft_any_view random_shape(int64_t room) {
    static const size_t sizes[] = {1, 2, 3, 4, 8, 8, 12, 16, 24, 40};
    weft_any_view view = weft_any_view_blank(sizes[random_in(0, COUNT_OF(sizes) - 1)],
                                             (int)random_in(1, 8), weft_strided);
    for (int d = 0; d < view.rank; d++) view.extent[d] = 1;
    for (int k = 0; k < 2 * view.rank; k++) {
        const int64_t factor =
            random_bits() % 2 ? random_size(room) : random_in(1, room < 4 ? room : 4);
        view.extent[random_in(0, view.rank - 1)] *= factor;
        room /= factor;
    }
    return view;
}

static char *junk(int64_t bytes) {
    uint64_t *words = host_array(bytes / 8 + 1, 8);
    for (int64_t k = 0; k <= bytes / 8; k++) words[k] = random_bits();
    return (char *)words;
}

static char *placed(weft_space space, const char *content, int64_t bytes) {
    char *block = weft_alloc_uninitialized(weft_par, space, "block", (size_t)bytes);
    weft_copy(weft_par, block, content, (size_t)bytes);
    return block;
}

typedef enum { APART, IN_ONE_BLOCK, FILLING } relation;

static void check_copy(weft_any_view to, relation how, weft_space to_space, weft_space from_space) {
    weft_any_view from = to;
    int64_t to_offset, from_offset, to_bytes = scatter(&to, &to_offset),
                                    from_bytes = scatter(&from, &from_offset);
    if (how == IN_ONE_BLOCK) to_bytes = from_bytes = to_bytes > from_bytes ? to_bytes : from_bytes;
    const char *source = junk(from_bytes);
    char *wanted = how == IN_ONE_BLOCK ? memcpy(host_array(to_bytes, 1), source, (size_t)to_bytes)
                                       : junk(to_bytes);
    char *to_block = placed(to_space, wanted, to_bytes),
         *from_block = how == APART ? placed(from_space, source, from_bytes) : NULL;
    to.data = to_block + to_offset;
    from.data = (from_block ? from_block : to_block) + from_offset;
    assert_int_equal(how == FILLING ? weft_any_view_fill(weft_par, to, source)
                                    : weft_any_view_copy(weft_par, to, from),
                     WEFT_OK);
    for (int64_t n = 0, count = weft_any_view_count(to); n < count; n++)
        memcpy(wanted + to_offset + offset_of(&to, n),
               how == FILLING ? source : source + from_offset + offset_of(&from, n), to.size);
    /* Memory that the host can read must be complete already. */
    assert_int_equal(memcmp(to_space == WEFT_DEVICE ? downloaded(to_block, to_bytes, 1) : to_block,
                            wanted, (size_t)to_bytes),
                     0);
    weft_free(to_block);
    weft_free(from_block);
    free_arrays();
}

static void check_random_copies(relation how, int trials) {
    for (int trial = 0; trial < affordable(trials); trial++)
        check_copy(random_shape(random_size(40000)), how, spaces[random_in(0, 3)],
                   spaces[random_in(0, 3)]);
}

TEST(random_copies_match_loops) { check_random_copies(APART, 1500); }
TEST(random_copies_within_one_block_match_loops) { check_random_copies(IN_ONE_BLOCK, 700); }
TEST(random_fills_match_loops) { check_random_copies(FILLING, 400); }

TEST(copies_larger_than_the_buffers_match_loops) {
    weft_any_view shape = weft_any_view_blank(40, 3, weft_strided);
    memcpy(shape.extent, (int64_t[]){3, 401, 397}, 3 * sizeof(int64_t));
    for (int trial = 0; trial < (backend_in_use() == WEFT_SIM ? 2 : 6); trial++)
        check_copy(shape, APART, trial % 2 ? WEFT_HOST : WEFT_DEVICE,
                   trial % 2 ? WEFT_DEVICE : WEFT_HOST);
}

WEFT_VIEW(cube, int, 3);
WEFT_VIEW(plane, int, 2, weft_strided);
WEFT_VIEW(rows, int, 2);
WEFT_VIEW(columns, int, 2, weft_column_major);
WEFT_VIEW(bytes, char, 1, weft_strided);

static plane face(cube u, int axis) {
    if (axis == 0) return weft_slice(plane, u, 3, weft_all, weft_all);
    return axis == 1 ? weft_slice(plane, u, weft_all, 3, weft_all)
                     : weft_slice(plane, u, weft_all, weft_all, 3);
}

TEST(one_plane_goes_to_the_host_and_back) {
    int cells[512], taken[64];
    const cube u = weft_view_new(cube, weft_par, "u", 8, 8, 8);
    for (int axis = 0; axis < 3; axis++) {
        for (int n = 0; n < 512; n++) cells[n] = n;
        weft_view_copy(weft_par, u, weft_view_wrap(cube, cells, 8, 8, 8));
        weft_view_copy(weft_par, weft_view_wrap(rows, taken, 8, 8), face(u, axis));
        for (int n = 0; n < 64; n++) {
            assert_int_equal(
                taken[n], weft_at(face(weft_view_wrap(cube, cells, 8, 8, 8), axis), n / 8, n % 8));
            taken[n] = -taken[n];
        }
        weft_view_copy(weft_par, face(u, axis), weft_view_wrap(rows, taken, 8, 8));
        weft_view_copy(weft_par, weft_view_wrap(cube, cells, 8, 8, 8), u);
        for (int n = 0; n < 512; n++)
            assert_int_equal(cells[n], (n >> 3 * (2 - axis)) % 8 == 3 ? -n : n);
    }
    weft_view_free(u);
}

TEST(rows_become_columns) {
    const columns u = weft_view_new(columns, weft_par, "u", 2, weft_span(1, 4));
    int counted[] = {1, 2, 3, 4, 5, 6};
    weft_view_copy(weft_par, u, weft_view_wrap(rows, counted, 2, 3));
    assert_memory_equal(downloaded(u.data, 6, sizeof(int)), ((int[]){1, 4, 2, 5, 3, 6}),
                        6 * sizeof(int));
    weft_view_free(u);
}

TEST(two_elements_may_be_far_apart) {
    const int64_t far = 1LL << 32;
    char *block = weft_alloc_uninitialized(weft_par, WEFT_DEVICE, "wide", (size_t)far + 1),
         sent[] = {'a', 'z'}, back[2];
    const bytes ends = weft_view_with_strides(weft_view_wrap(bytes, block, 2), far);
    weft_view_copy(weft_par, ends, weft_view_wrap(bytes, sent, 2));
    weft_view_copy(weft_par, weft_view_wrap(bytes, back, 2),
                   weft_slice(bytes, ends, weft_span(1, -1, -1)));
    assert_true(back[0] == 'z' && back[1] == 'a' && *(char *)downloaded(block + far, 1, 1) == 'z');
    weft_free(block);
}

TEST(a_copy_that_cannot_be_right_changes_nothing) {
    const rows u = weft_view_new(rows, weft_par, "u", 2, 3),
               v = weft_view_new(rows, weft_par, "v", 3, 2);
    weft_view_fill(weft_par, v, 1);
    assert_int_equal(weft_view_copy(weft_par, u, v), WEFT_BAD_ARGUMENT);
    assert_failed(
        WEFT_BAD_ARGUMENT,
        "cannot copy a view of \"v\" to \"u\": the destination is 2 x 3, but the source is 3 x 2");
    weft_view_copy(weft_par, weft_view_wrap(rows, u.data, 3, 2), weft_view_with_strides(v, 3, 1));
    assert_failed(WEFT_BAD_ARGUMENT, "passes the end of \"v\"");
    weft_view_copy(weft_par, weft_view_with_strides(weft_view_wrap(rows, u.data, 3, 2), 0, 1), v);
    assert_failed(WEFT_BAD_ARGUMENT, "has stride 0");
    weft_view_copy(weft_par, u, weft_view_wrap(rows, NULL, 2, 3));
    assert_failed(WEFT_BAD_ARGUMENT, "NULL");
    assert_memory_equal(downloaded(u.data, 6, sizeof(int)), ((int[6]){0}), 6 * sizeof(int));
    weft_view_free(u);
    weft_view_free(v);
}

static long peak_kilobytes(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* In a process of its own, whose peak memory is this copy's. */
static int copy_between_neighbours(void) {
    const rows u = weft_view_new(rows, weft_seq, "u", 4096, 4096);
    const long before = peak_kilobytes();
    weft_view_copy(weft_seq, weft_slice(plane, u, weft_all, weft_span(0, 4096, 2)),
                   weft_slice(plane, u, weft_all, weft_span(1, 4096, 2)));
    weft_view_copy(weft_seq, weft_slice(rows, u, weft_all, weft_span(0, 2048)),
                   weft_slice(rows, u, weft_all, weft_span(2048, 4096)));
    return peak_kilobytes() - before > 16 << 10;
}

TEST(views_that_only_interleave_need_no_buffer) {
    assert_int_equal(run_self("", "neighbours")->status, 0);
}

int main(int argc, char **argv WEFT_UNUSED) {
    if (argc > 1) return copy_between_neighbours();
    const struct CMUnitTest tests[] = {
        CASE(random_copies_match_loops),
        CASE(random_copies_within_one_block_match_loops),
        CASE(random_fills_match_loops),
        CASE(copies_larger_than_the_buffers_match_loops),
        CASE(one_plane_goes_to_the_host_and_back),
        CASE(rows_become_columns),
        CASE(two_elements_may_be_far_apart),
        CASE(a_copy_that_cannot_be_right_changes_nothing),
        CASE(views_that_only_interleave_need_no_buffer),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
