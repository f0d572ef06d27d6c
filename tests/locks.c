/* Locked updates, locks and tokens. None may hang, at any optimisation level. */
#include "support.h"
#include "triple.h"

#include <sys/wait.h>
#include <unistd.h>

static void assert_counted(const triple *cells, int64_t cell_count, double each) {
    cells = downloaded(cells, cell_count, sizeof *cells);
    for (const triple *t = cells; t < cells + cell_count; t++)
        assert_true(t->a == each && t->b == each && t->c == each);
}

TEST(updates_in_a_branch_all_count) {
    const int64_t cell_counts[] = {1, 2, 40, 1000};
    for (int k = 0; k < COUNT_OF(cell_counts); k++) {
        triple *cells = device_array(cell_counts[k], sizeof *cells);
        weft_for(weft_par, weft_range(3000), count_every_third, cells, cell_counts[k]);
        assert_counted(cells, cell_counts[k], 1000.0 / (double)cell_counts[k]);
    }
}

WEFT_FOR(count_by_hand, (i), (triple *, cells)) {
    triple *cell = &cells[i / 2 % 5];
    if (i % 2) weft_atomic_update(cell, count_in_triple, NULL);
    for (bool waiting = i % 2 == 0; weft_any_in_step(waiting);) {
        if (!waiting || !weft_try_lock(cell)) continue;
        count_in_triple(cell, NULL);
        weft_unlock(cell);
        waiting = false;
    }
}

TEST(a_held_lock_keeps_updates_out) {
    triple *cells = device_array(5, sizeof *cells);
    weft_for(weft_par, weft_range(1000), count_by_hand, cells);
    assert_counted(cells, 5, 200);
}

TEST(a_lock_has_one_holder_and_a_forked_child_has_none) {
    triple cell = {0, 0, 0};
    assert_true(weft_try_lock(&cell));
    assert_false(weft_try_lock(&cell));
    int status = -1;
    if (fork() == 0) _exit(!weft_try_lock(&cell));
    wait(&status);
    assert_int_equal(status, 0);
    weft_unlock(&cell);
    weft_atomic_update(&cell, count_in_triple, NULL);
    assert_true(cell.c == 1);
}

typedef struct {
    int64_t holder, uses;
} slot;

static int use_slot(slot *own, int64_t holder) {
    const int was_taken = own->holder != 0;
    own->holder = holder;
    own->uses++;
    return was_taken;
}

WEFT_REDUCE(borrow, (i), (weft_sum_i32, clashes), (weft_tokens, tokens), (slot *, slots)) {
    const int token = weft_token_acquire(tokens);
    *clashes += use_slot(&slots[token], i + 1);
    *clashes += weft_atomic_exchange(&slots[token].holder, 0) != i + 1;
    weft_token_release(tokens, token);
}

WEFT_TEAM_REDUCE(borrow_together, team, (weft_sum_i32, clashes), (weft_tokens, tokens),
                 (slot *, slots)) {
    const int token = weft_token_acquire(tokens);
    *clashes += use_slot(&slots[token], 1);
    weft_team_barrier(team);
    slots[token].holder = 0;
    weft_token_release(tokens, token);
}

TEST(no_two_threads_hold_one_token) {
    const int64_t teams = affordable(affordable(on_gpu() ? 8000 : 100));
    const weft_tokens tokens = weft_tokens_new(weft_par, 96);
    slot *slots = device_array(tokens.count, sizeof *slots);
    int clashes[2] = {-1, -1};
    weft_reduce(weft_par, weft_range(teams * 96), borrow, &clashes[0], tokens, slots);
    weft_reduce(weft_par, weft_league(teams, .team_size = 96), borrow_together, &clashes[1], tokens,
                slots);
    slots = downloaded(slots, tokens.count, sizeof *slots);
    int64_t uses = 0;
    for (int token = 0; token < tokens.count; token++) uses += slots[token].uses;
    assert_true(clashes[0] == 0 && clashes[1] == 0 && uses == 2 * teams * 96);
    assert_int_equal(weft_tokens_free(tokens), WEFT_OK);
}

WEFT_FOR(misuse, (i), (char, how), (weft_tokens, tokens)) {
    if (how == 'u') weft_unlock(tokens.taken);
    else if (how == 'r') weft_token_release(tokens, -1);
    else weft_token_acquire(tokens);
}

static void assert_stops(const char *how, const char *message) {
    const outcome *run = run_self("", how);
    assert_contains(run->text, message);
    assert_int_equal(run->status, 1);
}

TEST(mistakes_are_errors_and_not_hangs) {
    assert_stops("unlock", "which is not locked");
    assert_stops("release", "cannot release token -1");
    assert_stops("hoard", "all 1 tokens of a pool are taken");
    assert_int_equal(weft_tokens_new(weft_par, 0).count, 0);
    assert_failed(WEFT_BAD_ARGUMENT, "a team has from 1 to 1024 threads, not 0");
}

int main(int argc, char **argv) {
    if (argc > 1) {
        weft_tokens tokens = weft_tokens_new(weft_par, 1);
        tokens.count = 1;
        return weft_for(weft_par, weft_range(2), misuse, argv[1][0], tokens);
    }
    const struct CMUnitTest tests[] = {
        CASE(updates_in_a_branch_all_count),
        CASE(a_held_lock_keeps_updates_out),
        CASE(a_lock_has_one_holder_and_a_forked_child_has_none),
        CASE(no_two_threads_hold_one_token),
        CASE(mistakes_are_errors_and_not_hangs),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
