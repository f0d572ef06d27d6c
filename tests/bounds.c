/* Mistakes that only a running kernel can find. Each ends its process. */
#define WEFT_CHECK_BOUNDS
#include "support.h"

WEFT_VIEW(sheet, double, 2);
WEFT_VIEW(line, double, 1);

#line 100
WEFT_FOR(shift, (i, j), (sheet, u), (int, by)) { weft_at(u, i + by, j) = 1; }
WEFT_FOR(take_row, (i), (sheet, u), (int, row)) {
    weft_at(weft_slice(line, u, row, weft_all), i) = 1;
}

WEFT_TEAM_FOR(take, team, (size_t, bytes), (size_t, alignment)) {
    *(char *)weft_thread_scratch(team, 1, 1) = 1;
    *(char *)weft_thread_scratch(team, bytes, alignment) = 1;
}

WEFT_TEAM_FOR(miss, team, (int, absent)) {
    if (weft_team_rank(team) != absent) weft_team_barrier(team);
}

WEFT_TEAM_FOR(tell, team, (int, rank)) { weft_team_broadcast(team, &(int){1}, rank); }

static int play(const char *scenario) {
    const sheet u = weft_view_new(sheet, weft_par, "heat", weft_span(-1, 9), 1);
    const weft_league league = weft_league(1, .team_size = 5, .thread_scratch = 16);
    if (!strcmp(scenario, "inside")) weft_for(weft_par, weft_view_range(u), shift, u, 0);
    if (!strcmp(scenario, "above")) weft_for(weft_par, weft_view_range(u), shift, u, 1);
    if (!strcmp(scenario, "below")) weft_for(weft_par, weft_view_range(u), shift, u, -1);
    if (!strcmp(scenario, "slice")) weft_for(weft_par, weft_range(1), take_row, u, 9);
    if (!strcmp(scenario, "scratch")) weft_for(weft_par, league, take, 16, 1);
    if (!strcmp(scenario, "alignment")) weft_for(weft_par, league, take, 1, 3);
    if (!strcmp(scenario, "miss")) weft_for(weft_par, league, miss, 3);
    if (!strcmp(scenario, "tell")) weft_for(weft_par, league, tell, 5);
    return weft_fence(weft_par);
}

static const char *failure(const char *scenario) {
    const outcome *run = run_self("", scenario);
    assert_int_equal(run->status, 1);
    return run->text;
}

TEST(a_bad_index_is_reported_with_label_and_bounds) {
    assert_int_equal(run_self("", "inside")->status, 0);
    assert_contains(
        failure("above"),
        "bounds.c:100: weft_at(u, 9, 0) is outside \"heat\", whose view has [-1, 9) x [0, 1)");
    assert_contains(failure("below"), "weft_at(u, -2, 0) is outside");
    assert_contains(failure("slice"),
                    "a slice of \"heat\" takes index 9 of dimension 0, which has [-1, 9)");
}

TEST(a_teams_mistakes_are_reported) {
    assert_contains(failure("scratch"),
                    "takes 17 bytes of scratch, but its league has .thread_scratch = 16");
    assert_contains(failure("alignment"), "cannot be aligned to 3");
    assert_contains(failure("tell"), "from rank 5, but there are 5 threads");
    if (backend_in_use() == WEFT_SIM)
        assert_contains(failure("miss"), "Thread 3 of group 0 has ended");
    else if (!on_gpu())
        assert_contains(failure("miss"),
                        "threads 0 and 3 of a team do not come to the same barrier");
}

int main(int argc, char **argv) {
    if (argc > 1) return play(argv[1]);
    const struct CMUnitTest tests[] = {CASE(a_bad_index_is_reported_with_label_and_bounds),
                                       CASE(a_teams_mistakes_are_reported)};
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
