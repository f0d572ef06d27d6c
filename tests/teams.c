/* Teams and their waves. Each kernel counts what it finds wrong. */
#include "support.h"

#include <math.h>
#include <stdio.h>

static weft_league random_league(void) {
    static const int sizes[] = {0, 1, 2, 7, 32, 33, 48, 64, 100, 128, 255};
    return weft_league(random_size(40), .team_size = sizes[random_in(0, COUNT_OF(sizes) - 1)],
                       .lanes = (1 << random_in(0, 8)) / 2);
}

static void visit(int *count) { __atomic_fetch_add(count, 1, __ATOMIC_RELAXED); }

WEFT_TEAM_FOR(share_loops, team, (int64_t, begin), (int64_t, n), (int *, visits)) {
    const weft_team wave = weft_team_wave(team);
    int *own = visits + weft_team_index(team) * (4 * n + 1);
    WEFT_TEAM_EACH(team, j, begin, begin + n) visit(&own[j - begin]);
    WEFT_WAVE_EACH(team, row, 3) WEFT_TEAM_EACH(wave, j, n) visit(&own[(1 + row) * n + j]);
    WEFT_TEAM_EACH(team, j, n, 0) visit(&own[0]);
    if (weft_team_count(team) > weft_team_index(team)) WEFT_TEAM_SINGLE(team) visit(&own[4 * n]);
    else own[0] = -1;
}

TEST(shared_loops_run_each_index_once) {
    for (int trial = 0; trial < affordable(200); trial++) {
        const weft_league league = random_league();
        const int64_t n = random_size(700), count = league.dim->end * (4 * n + 1);
        int *visits = device_array(count, sizeof *visits);
        weft_for(weft_par, league, share_loops, random_in(-9, 9) * (1LL << 32), n, visits);
        visits = downloaded(visits, count, sizeof *visits);
        for (int64_t k = 0; k < count; k++) assert_int_equal(visits[k], 1);
        free_arrays();
    }
}

/* x -> scale * x + shift: joins that do not commute. */
typedef struct {
    uint32_t scale, shift;
    char padding[3];
} affine;
static void keep_still(affine *map) { *map = (affine){1, 0, {0}}; }
static void compose(affine *left, const affine *right) {
    *left = (affine){left->scale * right->scale, left->shift * right->scale + right->shift, {0}};
}
WEFT_REDUCER(maps, affine, keep_still, compose);

typedef struct {
    int bin[150];
} tally;
static void clear(tally *t) { *t = (tally){{0}}; }
static void add_up(tally *left, const tally *right) {
    for (int k = 0; k < 150; k++) left->bin[k] += right->bin[k];
}
WEFT_REDUCER(tallies, tally, clear, add_up);

static affine map_of(int64_t rank) {
    return (affine){(uint32_t)(2 * rank + 3), (uint32_t)(rank * rank + 1), {0}};
}

static int mistakes_in_collectives(weft_team team) {
    const int rank = weft_team_rank(team), size = weft_team_size(team),
              chosen = (int)(weft_team_index(team) * 7 % size);
    affine before = map_of(rank), all, wanted = {1, 0, {0}};
    weft_team_scan(team, maps, &before, &all);
    int mistakes = 0;
    for (int r = 0; r < size; r++) {
        mistakes += r == rank && (before.scale != wanted.scale || before.shift != wanted.shift);
        compose(&wanted, (const affine[]){map_of(r)});
    }
    mistakes += all.scale != wanted.scale || all.shift != wanted.shift;

    uint8_t below = 1;
    weft_team_scan(team, weft_sum_u8, &below, NULL);
    weft_loc_f32 least = {rank == chosen ? -1.0F : (float)rank, rank};
    weft_team_reduce(team, weft_minloc_f32, &least);
    double sum = 1.0 / (rank + 1);
    weft_team_reduce(team, weft_sum_f64, &sum);
    double first_sum = sum;
    weft_team_broadcast(team, &first_sum, 0);
    int64_t series = -1;
    WEFT_TEAM_REDUCE_EACH(team, (weft_sum_i64, series), j, 5, 5 + 9 * chosen) {
        if (j % 3 == 0) continue;
        series += j * j;
    }
    for (int j = 5; j < 5 + 9 * chosen; j++) series -= j % 3 ? j * j : 0;
    mistakes += series != 0;
    int trips = 0;
    for (; trips < 5; trips++) WEFT_TEAM_SINGLE(team) break;
    mistakes += trips != (rank ? 5 : 0);
    int word = 3 * rank;
    weft_team_broadcast(team, &word, chosen);
    return mistakes + (below != (uint8_t)rank) + (least.index != chosen) + (sum != first_sum) +
           (word != 3 * chosen);
}

WEFT_TEAM_REDUCE(use_collectives, team, (weft_sum_i32, mistakes)) {
    const weft_team wave = weft_team_wave(team);
    *mistakes += mistakes_in_collectives(team);
    for (int64_t k = 0; k <= weft_team_index(wave) % 2; k++)
        *mistakes += mistakes_in_collectives(wave);
    *mistakes += weft_team_index(wave) * weft_team_size(wave) + weft_team_rank(wave) !=
                     weft_team_rank(team) ||
                 weft_team_count(wave) * weft_team_size(wave) != weft_team_size(team);
}

WEFT_TEAM_REDUCE(use_large_values, team, (tallies, found)) {
    const int rank = weft_team_rank(team), size = weft_team_size(team);
    tally own = {{0}};
    own.bin[rank % 150] = 1;
    weft_team_reduce(team, tallies, &own);
    short letter[1100];
    letter[0] = letter[1099] = (short)rank;
    weft_team_broadcast(team, &letter, size - 1);
    found->bin[0] += own.bin[149] != size / 150 || own.bin[0] != (size + 149) / 150 ||
                     letter[0] + letter[1099] != 2 * size - 2;
    WEFT_TEAM_SINGLE(team) found->bin[1]++;
}

TEST(collectives_work_in_teams_and_waves_of_any_size) {
    for (int trial = 0; trial < affordable(300); trial++) {
        int mistakes = -1;
        weft_reduce(weft_par, random_league(), use_collectives, &mistakes);
        assert_int_equal(mistakes, 0);
    }
    for (int size = 1; size < 300; size = 3 * size + 2) {
        tally found;
        weft_reduce(weft_par, weft_league(3, .team_size = size), use_large_values, &found);
        assert_true(found.bin[0] == 0 && found.bin[1] == 3);
    }
}

/* Each thread fills its part, and checks its neighbour's after a barrier. */
static int mistakes_in(weft_team team, unsigned char *block, int64_t bytes, int mark) {
    WEFT_TEAM_EACH(team, k, bytes) block[k] = (unsigned char)(mark + k + weft_team_index(team));
    weft_team_barrier(team);
    int mistakes = 0;
    WEFT_TEAM_EACH(team, k, bytes)
    mistakes +=
        block[bytes - 1 - k] != (unsigned char)(mark + bytes - 1 - k + weft_team_index(team));
    return mistakes;
}

WEFT_TEAM_REDUCE(use_scratch, team, (weft_sum_i32, mistakes), (int64_t, half), (int64_t, own_bytes),
                 (int64_t, large)) {
    unsigned char *first = weft_team_scratch(team, (size_t)half, 1),
                  *second = weft_team_scratch(team, (size_t)half, 64);
    const size_t alignment = own_bytes >= 64 ? 64 : own_bytes >= 32 ? 32 : 8;
    unsigned char *own = weft_thread_scratch(team, (size_t)own_bytes, alignment),
                  *far = weft_thread_large_scratch(team, (size_t)own_bytes, 1);
    const unsigned char rank = (unsigned char)weft_team_rank(team);
    memset(own, rank, (size_t)own_bytes);
    memset(far, ~rank, (size_t)own_bytes);
    *mistakes += mistakes_in(team, first, half, 1) + mistakes_in(team, second, half, 2) +
                 mistakes_in(team, weft_team_large_scratch(team, (size_t)large, 16), large, 3);
    *mistakes += (uintptr_t)second % 64 || (uintptr_t)own % alignment ||
                 first[half - 1] != (unsigned char)(half + weft_team_index(team));
    for (int64_t k = 0; k < own_bytes; k++)
        *mistakes += own[k] != rank || far[k] != (unsigned char)~rank;
}

static void check_scratch(weft_league league, int64_t half, int64_t own, int64_t large) {
    int mistakes = -1;
    league.scratch = 2 * half;
    league.thread_scratch = league.large_thread_scratch = own;
    league.large_scratch = large;
    weft_reduce(weft_par, league, use_scratch, &mistakes, half, own, large);
    assert_int_equal(mistakes, 0);
}

WEFT_TEAM_FOR(take_one_int, team, (int *, out)) {
    int *one = weft_team_scratch(team, sizeof *one, _Alignof(int));
    WEFT_TEAM_SINGLE(team) *one = 42;
    weft_team_barrier(team);
    if (weft_team_rank(team) == weft_team_size(team) - 1) *out = *one;
}

TEST(the_scratch_asked_for_is_usable) {
    int *out = device_array(1, sizeof *out);
    weft_for(weft_par, weft_league(1, .team_size = 3, .scratch = 4), take_one_int, out);
    assert_int_equal(*(int *)downloaded(out, 1, sizeof *out), 42);
    check_scratch(weft_league(3), 8190, 0, 0);
    check_scratch(weft_league(2, .team_size = 9), 1, 64, 0);
    check_scratch(weft_league(affordable(6000), .team_size = 40), 50, 3, 100);
    for (int trial = 0; trial < affordable(60); trial++)
        check_scratch(random_league(), random_size(5000), random_in(0, 40), random_size(30000));
    weft_team_limits limits;
    weft_team_limits_of(weft_par, use_scratch, &limits);
    check_scratch(weft_league(2), (limits.scratch < 300000 ? limits.scratch : 300000) / 2, 0,
                  1 << 20);
    check_scratch(weft_league(2), 1, 3000, 0); /* for which the usual team is too large */
}

/* Keeps 80 numbers alive at once. */
WEFT_TEAM_REDUCE(crowd_registers, team, (weft_sum_i64, threads), (int, rounds)) {
    double v[80];
    WEFT_PRAGMA(GCC unroll 80)
    for (int k = 0; k < 80; k++) v[k] = k + weft_team_rank(team);
    for (int round = 0; round < rounds; round++) {
        WEFT_PRAGMA(GCC unroll 80)
        for (int k = 0; k < 80; k++) v[k] = v[k] * v[(k + 1) % 80] / (1 + v[k] * v[k]);
    }
    *threads += !isnan(v[0]);
}

TEST(the_limits_can_be_reached_but_not_passed) {
    weft_team_limits limits;
    int64_t threads = 0;
    char text[128];
    weft_team_limits_of(weft_par, crowd_registers, &limits);
    weft_reduce(weft_par, weft_league(1), crowd_registers, &threads, 3);
    assert_true(threads >= 1 && threads <= limits.team_size);
    weft_reduce(weft_par, weft_league(2, .team_size = limits.team_size), crowd_registers, &threads,
                3);
    assert_int_equal(threads, 2 * limits.team_size);
    weft_reduce(weft_par, weft_league(2, .team_size = limits.team_size + 1), crowd_registers,
                &threads, 3);
    snprintf(text, sizeof text, ".team_size = %d, but here that goes from 0 to %d",
             limits.team_size + 1, limits.team_size);
    assert_failed(WEFT_BAD_ARGUMENT, text);
    weft_reduce(weft_par,
                weft_league(2, .team_size = 2, .scratch = limits.scratch, .thread_scratch = 8),
                crowd_registers, &threads, 3);
    snprintf(text, sizeof text, "%ld bytes for a team of 2, but here the most is %ld",
             limits.scratch + 32, limits.scratch);
    assert_failed(WEFT_BAD_ARGUMENT, text);
    weft_reduce(weft_par, weft_league(2, .large_scratch = -1), crowd_registers, &threads, 3);
    assert_failed(WEFT_BAD_ARGUMENT, ".large_scratch = -1");
    weft_reduce(weft_par, weft_league(2, .lanes = 3), crowd_registers, &threads, 3);
    assert_failed(WEFT_BAD_ARGUMENT, "use a power of two");
    assert_int_equal(threads, 2 * limits.team_size);
}

WEFT_TEAM_REDUCE(harmonic, team, (weft_sum_f64, sum), (int64_t, n)) {
    WEFT_TEAM_EACH(team, j, n) *sum += 1 / (double)(1 + weft_team_index(team) * n + j);
}

WEFT_REDUCE(nest, (i), (weft_sum_f64, sum)) {
    double inner;
    weft_reduce(weft_par, weft_league(2), harmonic, &inner, 2);
    *sum += inner;
}

WEFT_TEAM_FOR(add_prefixes, team, (const double *, x), (double *, sums)) {
    double sum;
    WEFT_TEAM_REDUCE_EACH(team, (weft_sum_f64, sum), j, 37 * weft_team_index(team)) sum += x[j];
    WEFT_TEAM_SINGLE(team) sums[weft_team_index(team)] = sum;
}

TEST(long_shared_loops_stop_at_their_end) {
    enum { TEAMS = 100, LONGEST = 37 * TEAMS };
    double *x = device_array(LONGEST, sizeof *x), *sums = device_array(TEAMS, sizeof *sums);
    weft_fill(weft_par, x, LONGEST, 1.0);
    weft_for(weft_par, weft_league(TEAMS, .team_size = 32), add_prefixes, x, sums);
    sums = downloaded(sums, TEAMS, sizeof *sums);
    for (int k = 0; k < TEAMS; k++) assert_true(sums[k] == 37 * k);
}

TEST(a_league_reduces_to_the_same_bits) {
    double first = 77, again;
    weft_reduce(weft_par, weft_league(0), harmonic, &first, 5);
    assert_true(first == 0);
    const weft_league league = weft_league(affordable(20000), .team_size = 6);
    weft_reduce(weft_par, league, harmonic, &first, 50);
    assert_true(fabs(first - log(50.0 * (double)league.dim->end) - 0.577215665) < 1e-5);
    weft_reduce(weft_with_schedule(weft_par, WEFT_DYNAMIC), league, harmonic, &again, 50);
    assert_true(again == first);
    weft_reduce(weft_par, weft_range(300), nest, &again);
    assert_true(fabs(again - 625) < 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(shared_loops_run_each_index_once),
        CASE(collectives_work_in_teams_and_waves_of_any_size),
        CASE(the_scratch_asked_for_is_usable),
        CASE(the_limits_can_be_reached_but_not_passed),
        CASE(long_shared_loops_stop_at_their_end),
        CASE(a_league_reduces_to_the_same_bits),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
