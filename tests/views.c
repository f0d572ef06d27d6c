/* Views: their layouts, bounds, slices and lifetimes. */
#include "support.h"

typedef struct {
    char text[3];
} triple;

WEFT_VIEW(line, int64_t, 1);
WEFT_VIEW(any_line, int64_t, 1, weft_strided);
WEFT_VIEW(sheet, int64_t, 2);
WEFT_VIEW(const_sheet, const int64_t, 2);
WEFT_VIEW(any_sheet, int64_t, 2, weft_strided);
WEFT_VIEW(grid, int64_t, 3);
WEFT_VIEW(fortran_grid, int64_t, 3, weft_column_major);
WEFT_VIEW(any_grid, int64_t, 3, weft_strided);
WEFT_VIEW(hypercube, triple, 8);

static int64_t name_of(int64_t i, int64_t j, int64_t k) { return 1000000 * i + 1000 * j + k; }

WEFT_FOR(name_cells, (i, j, k), (any_grid, u)) { weft_at(u, i, j, k) = name_of(i, j, k); }
WEFT_FOR(name_fortran_cells, (k, j, i), (fortran_grid, u)) {
    weft_at(u, i, j, k) = name_of(i, j, k);
}

static any_grid fetched(any_grid u) {
    const any_grid mirror = weft_view_mirror(u);
    assert_int_equal(weft_view_copy(weft_par, mirror, u), WEFT_OK);
    weft_fence(weft_par);
    return mirror;
}

static grid named_grid(weft_span first, weft_span second, weft_span third) {
    const grid u = weft_view_new(grid, weft_par, "u", first, second, third);
    weft_for(weft_par, weft_view_range(u), name_cells, weft_view_as(any_grid, u));
    return u;
}

TEST(layouts_put_elements_where_they_say) {
    const grid rows = named_grid(weft_span(0, 2), weft_span(0, 3), weft_span(0, 4));
    const fortran_grid columns =
        weft_view_new(fortran_grid, weft_par, "columns", 2, 3, weft_span(1, 5));
    weft_for(weft_par, weft_view_range_reversed(columns), name_fortran_cells, columns);
    const int64_t *by_row = downloaded(rows.data, 24, 8),
                  *by_column = downloaded(columns.data, 24, 8);
    for (int n = 0; n < 24; n++) {
        assert_int_equal(by_row[n], name_of(n / 12, n / 4 % 3, n % 4));
        assert_int_equal(by_column[n], name_of(n % 2, n / 2 % 3, 1 + n / 6));
    }
    assert_true(weft_view_rank(rows) == 3 && weft_view_count(rows) == 24 &&
                columns.extent[2] == 4 && columns.lower[2] == 1);
    assert_string_equal(weft_locate(columns.data).label, "columns");
    weft_view_free(rows);
    weft_view_free(columns);
}

WEFT_FOR(mark_corner, (i), (hypercube, u)) { weft_at(u, 1, 0, 1, 0, 1, 0, 1, i) = (triple){"ab"}; }

TEST(rank_8_holds_any_element) {
    const hypercube u = weft_view_new(hypercube, weft_par, "u", 2, 2, 2, 2, 2, 2, 2, 2);
    weft_for(weft_par, weft_range(2), mark_corner, u);
    const triple *cells = downloaded(u.data, 256, sizeof *cells);
    for (int n = 0; n < 256; n++) assert_string_equal(cells[n].text, n / 2 == 0x55 ? "ab" : "");
    weft_view_free(u);
}

TEST(arguments_are_evaluated_once) {
    int64_t cells[6] = {0, 2, 0, 0, 0, 7}, k = 0, i = 0;
    const sheet sheets[] = {{.data = cells, .extent = {2, 3}, .stride = {3, 1}}};
    assert_int_equal(weft_at(sheets[k++], ++i, weft_at(sheets[0], 0, 1)), 7);
    assert_true(k == 1 && i == 1);
    const const_sheet padded =
        weft_view_with_strides(weft_view_wrap(const_sheet, cells, 2, 2), 4, 1);
    assert_int_equal(weft_at(padded, 1, 1), 7);
}

static weft_span random_selector(int64_t lower, int64_t extent) {
    const int64_t a = random_in(lower, lower + extent - 1), b = random_in(lower, lower + extent),
                  step = random_in(1, 3);
    return random_bits() % 4 == 0 ? weft_all
           : random_bits() % 3    ? weft_span(a, b, step)
                                  : weft_span(a, b - 1, -step);
}

/* Lists the indices of the whole that a selector takes. */
static int64_t selected(weft_span s, int64_t lower, int64_t extent, int64_t *indices) {
    if (s.kind == weft_all.kind) s = weft_span(lower, lower + extent);
    int64_t count = 0;
    for (int64_t i = s.begin; s.step > 0 ? i < s.end : i > s.end; i += s.step) indices[count++] = i;
    return count;
}

WEFT_FOR(copy_slice, (j, k), (grid, u), (int64_t, i), (weft_span, second), (weft_span, third),
         (any_sheet, out)) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the slices are valid
    weft_at(out, j, k) = weft_at(weft_slice(any_sheet, u, i, second, third), j, k);
}

TEST(random_slices_select_what_loops_do) {
    for (int trial = 0; trial < 200; trial++) {
        const grid u = named_grid(weft_span(-1, random_in(0, 6)), weft_span(random_in(-3, 3), 9),
                                  weft_span(0, random_in(1, 12)));
        weft_span s[3];
        int64_t indices[3][16], counts[3];
        for (int d = 0; d < 3; d++) {
            s[d] = random_selector(u.lower[d], u.extent[d]);
            counts[d] = selected(s[d], u.lower[d], u.extent[d], indices[d]);
        }
        const any_grid part = fetched(weft_slice(any_grid, u, s[0], s[1], s[2]));
        assert_memory_equal(part.extent, counts, sizeof counts);
        const any_sheet plane = weft_slice(any_sheet, u, -1, s[1], s[2]),
                        out = weft_view_new_in(
                            any_sheet, weft_par, WEFT_PINNED, "out",
                            weft_span(plane.lower[0], plane.lower[0] + counts[1]), counts[2]);
        weft_for(weft_par, weft_view_range(plane), copy_slice, u, -1, s[1], s[2], out);
        weft_fence(weft_par);
        for (int64_t j = 0; j < counts[1]; j++)
            for (int64_t k = 0; k < counts[2]; k++) {
                assert_int_equal(weft_at(out, out.lower[0] + j, k),
                                 name_of(-1, indices[1][j], indices[2][k]));
                for (int64_t i = 0; i < counts[0]; i++)
                    assert_int_equal(weft_at(part, part.lower[0] + i, part.lower[1] + j, k),
                                     name_of(indices[0][i], indices[1][j], indices[2][k]));
            }
        assert_int_equal(weft_view_free(part) | weft_view_free(plane) | weft_view_free(out) |
                             weft_view_free(u),
                         WEFT_OK);
    }
}

TEST(a_bad_slice_or_shape_is_refused) {
    const sheet u = weft_view_new(sheet, weft_par, "u", weft_span(-1, 5), 4);
    assert_null(weft_slice(line, u, 5, weft_all).data);
    assert_failed(WEFT_BAD_ARGUMENT,
                  "a slice of \"u\" takes index 5 of dimension 0, which has [-1, 5)");
    assert_int_equal(weft_view_count(weft_slice(line, u, 0, weft_span(1, 5))), 0);
    assert_failed(WEFT_BAD_ARGUMENT, "weft_span(1, 5, 1) of dimension 1, which has [0, 4)");
    weft_slice(any_line, u, 0, weft_span(1, 3, 0));
    assert_failed(WEFT_BAD_ARGUMENT, "weft_span(1, 3, 0)");
    weft_slice(line, u, weft_all, 0);
    assert_failed(WEFT_BAD_ARGUMENT,
                  "needs stride 1 in dimension 0, not 4; use a type that is weft_strided");
    assert_null(weft_view_new(sheet, weft_par, "v", 3, -2).data);
    assert_failed(WEFT_BAD_ARGUMENT, "dimension 1 of a view cannot run from 0 to -2");
    assert_null(weft_view_new(sheet, weft_par, "v", 1LL << 32, 1LL << 30).data);
    assert_failed(WEFT_BAD_ARGUMENT, "overflows");
    weft_view_free(u);
}

TEST(a_mirror_is_new_only_where_the_host_cannot_reach) {
    const sheet u = weft_view_new(sheet, weft_par, "u", weft_span(-2, 3), 4),
                mirror = weft_view_mirror(u);
    assert_int_equal(mirror.data == u.data, !on_gpu());
    assert_true(mirror.lower[0] == -2 && mirror.extent[0] == 5 &&
                weft_can_reach(weft_seq, mirror.data));
    weft_view_free(mirror);
    assert_int_equal(weft_view_free(weft_view_as(sheet, u)), WEFT_OK); /* which leaves `u` */
    assert_string_equal(weft_locate(u.data).label, "u");
    weft_view_free(u);
    assert_null(weft_locate(u.data).label);
}

TEST(resizing_keeps_the_indices_that_remain) {
    grid u = named_grid(weft_span(-1, 4), weft_span(0, 5), weft_span(0, 6));
    grid part = weft_slice(grid, u, weft_all, weft_all, weft_span(0, 2));
    assert_int_equal(weft_view_resize(weft_par, &part, 1, 1, 1), WEFT_BAD_ARGUMENT);
    assert_failed(WEFT_BAD_ARGUMENT, "does not own it");
    assert_int_not_equal(weft_view_resize(weft_par, &u, 1 << 20, 1 << 20, 1 << 15), WEFT_OK);
    assert_failed(WEFT_OUT_OF_MEMORY, "\"u\"");
    assert_int_equal(weft_view_resize(weft_par, &u, weft_span(1, 7), 3, weft_span(-2, 9)), WEFT_OK);
    const any_grid h = fetched(weft_view_as(any_grid, u));
    for (int i = 1; i < 7; i++)
        for (int j = 0; j < 3; j++)
            for (int k = -2; k < 9; k++)
                assert_int_equal(weft_at(h, i, j, k),
                                 i < 4 && k >= 0 && k < 6 ? name_of(i, j, k) : 0);
    assert_string_equal(weft_locate(u.data).label, "u");
    assert_int_equal(
        weft_view_resize(weft_par, &u, 0, 3, 3) | weft_view_resize(weft_par, &u, 1, 1, 1), WEFT_OK);
    assert_int_equal(*(int64_t *)downloaded(u.data, 1, 8), 0);
    weft_view_free(h);
    weft_view_free(u);
}

TEST(a_fill_touches_only_its_view) {
    const sheet u = weft_view_new(sheet, weft_par, "u", 30, 70);
    weft_view_fill(weft_par, u, 5);
    weft_view_fill(weft_par, weft_slice(any_sheet, u, weft_span(29, 0, -2), weft_span(1, 60, 3)),
                   -7);
    const int64_t *cells = downloaded(u.data, 2100, 8);
    for (int n = 0; n < 2100; n++)
        assert_int_equal(cells[n], n / 70 % 2 && n % 70 % 3 == 1 && n % 70 < 60 ? -7 : 5);
    weft_view_free(u);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(layouts_put_elements_where_they_say),
        CASE(rank_8_holds_any_element),
        CASE(arguments_are_evaluated_once),
        CASE(random_slices_select_what_loops_do),
        CASE(a_bad_slice_or_shape_is_refused),
        CASE(a_mirror_is_new_only_where_the_host_cannot_reach),
        CASE(resizing_keeps_the_indices_that_remain),
        CASE(a_fill_touches_only_its_view),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
