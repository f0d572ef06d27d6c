/* Teams and contexts, against lists of their members. */
#include "pes.h"

typedef struct {
    shmem_team_t handle;
    int size, members[64];
} model;

static int rank_in(const model *team, int pe) {
    for (int rank = 0; rank < team->size; rank++)
        if (team->members[rank] == pe) return rank;
    return -1;
}

static void assert_is(const model *team) {
    static int mine, all[64];
    const int rank = rank_in(team, me);
    assert_int_equal(shmem_team_my_pe(team->handle), rank);
    assert_int_equal(shmem_team_n_pes(team->handle), rank < 0 ? -1 : team->size);
    assert_int_equal(team->handle == SHMEM_TEAM_INVALID, rank < 0);
    if (rank < 0) return;
    for (int pe = -1; pe <= n_pes; pe++) {
        assert_int_equal(shmem_team_translate_pe(SHMEM_TEAM_WORLD, pe, team->handle),
                         rank_in(team, pe));
        assert_int_equal(shmem_team_translate_pe(team->handle, pe, SHMEM_TEAM_SHARED),
                         pe >= 0 && pe < team->size ? team->members[pe] : -1);
    }
    mine = me;
    shmem_fcollect(team->handle, all, &mine, 1);
    assert_memory_equal(all, team->members, (size_t)team->size * sizeof *all);

    shmem_ctx_t context;
    shmem_team_t owner;
    assert_int_equal(
        shmem_team_create_ctx(team->handle, SHMEM_CTX_SERIALIZED | SHMEM_CTX_NOSTORE, &context), 0);
    assert_true(!shmem_ctx_get_team(context, &owner) && owner == team->handle);
    for (int k = 0; k < team->size; k++) {
        assert_int_equal(shmem_g(context, &mine, k), team->members[k]);
        assert_ptr_equal(shmem_team_ptr(team->handle, &mine, k),
                         shmem_ptr(&mine, team->members[k]));
    }
    shmem_sync(team->handle);
    if (rank % 2) shmem_ctx_destroy(context); /* the rest go with their team */
}

static model world(void) {
    model team = {SHMEM_TEAM_WORLD, n_pes, {0}};
    for (int pe = 0; pe < n_pes; pe++) team.members[pe] = pe;
    return team;
}

static model random_child(const model *parent) {
    const int start = (int)random_in(0, parent->size - 1), stride = (int)random_in(-2, 2),
              room = stride == 0
                         ? 1
                         : (stride > 0 ? parent->size - 1 - start : start) / abs(stride) + 1;
    model child = {.size = random_bits() % 2 ? room : (int)random_in(1, room)};
    for (int k = 0; k < child.size; k++) child.members[k] = parent->members[start + k * stride];
    const int status =
        shmem_team_split_strided(parent->handle, start, stride, child.size, NULL, 0, &child.handle);
    assert_int_equal(status != 0, parent->handle == SHMEM_TEAM_INVALID);
    return child;
}

static void assert_grid(const model *parent, int width) {
    const int rank = rank_in(parent, me);
    if (rank < 0) return;
    model row = {0}, column = {0};
    assert_int_equal(
        shmem_team_split_2d(parent->handle, width, NULL, 0, &row.handle, NULL, 0, &column.handle),
        0);
    for (int k = 0; k < parent->size; k++) {
        if (k / width == rank / width) row.members[row.size++] = parent->members[k];
        if (k % width == rank % width) column.members[column.size++] = parent->members[k];
    }
    assert_is(&row);
    assert_is(&column);
    shmem_team_destroy(row.handle);
    shmem_team_destroy(column.handle);
}

TEST(nested_splits_have_the_right_members) {
    for (int trial = 0; trial < 60; trial++) {
        const model all = world(), child = random_child(&all), grandchild = random_child(&child);
        assert_is(&child);
        assert_grid(trial % 2 ? &child : &all, (int)random_in(1, n_pes + 1));
        shmem_team_destroy(child.handle);
        assert_is(&grandchild);
        shmem_team_destroy(grandchild.handle);
    }
}

TEST(a_bad_split_fails_in_every_pe) {
    const int triplets[][3] = {
        {0, 1, n_pes + 1},        {-1, 1, 1}, {n_pes, 1, 1}, {0, 1, 0}, {0, 0, 2}, {0, -1, 2},
        {0, INT32_MAX, INT32_MAX}};
    shmem_team_t team = SHMEM_TEAM_WORLD, other = SHMEM_TEAM_WORLD;
    for (int k = 0; k < COUNT_OF(triplets); k++) {
        assert_int_not_equal(shmem_team_split_strided(SHMEM_TEAM_WORLD, triplets[k][0],
                                                      triplets[k][1], triplets[k][2], NULL, 0,
                                                      &team),
                             0);
        assert_true(team == SHMEM_TEAM_INVALID);
    }
    assert_int_not_equal(shmem_team_split_2d(SHMEM_TEAM_WORLD, 0, NULL, 0, &team, NULL, 0, &other),
                         0);
    const long mask = me == 0 ? SHMEM_TEAM_NUM_CONTEXTS : 0;
    assert_int_not_equal(
        shmem_team_split_2d(SHMEM_TEAM_WORLD, 1, NULL, 0, &team, NULL, mask, &other), 0);
    assert_true(team == SHMEM_TEAM_INVALID && other == SHMEM_TEAM_INVALID);
}

TEST(teams_run_out_everywhere_at_once_and_come_back) {
    static shmem_team_t teams[1024];
    int made = 0;
    while (!shmem_team_split_strided(SHMEM_TEAM_WORLD, 0, 1, 1, NULL, 0, &teams[made])) made++;
    assert_int_equal(made, 1024 - 3); /* beside the predefined two, and the reversed one */
    while (made > 0) shmem_team_destroy(teams[--made]);
    assert_grid((model[]){world()}, 2);
}

TEST(configurations_and_predefined_handles) {
    shmem_team_t team;
    shmem_team_config_t config = {5};
    assert_int_equal(shmem_team_split_strided(SHMEM_TEAM_SHARED, 0, 1, n_pes, &config,
                                              SHMEM_TEAM_NUM_CONTEXTS, &team),
                     0);
    assert_true(!shmem_team_get_config(SHMEM_TEAM_WORLD, SHMEM_TEAM_NUM_CONTEXTS, &config) &&
                config.num_contexts == 0);
    assert_true(!shmem_team_get_config(team, SHMEM_TEAM_NUM_CONTEXTS, &config) &&
                config.num_contexts == 5);
    assert_true(!shmem_team_get_config(team, 0, NULL) &&
                shmem_team_get_config(SHMEM_TEAM_INVALID, 0, NULL));
    shmem_team_destroy(team);

    static shmem_ctx_t context = SHMEM_CTX_DEFAULT;
    assert_true(!shmem_ctx_get_team(context, &team) && team == SHMEM_TEAM_WORLD);
    assert_true(!shmem_ctx_create(0, &context) && !shmem_ctx_get_team(context, &team) &&
                team == SHMEM_TEAM_WORLD);
    assert_true(shmem_team_create_ctx(SHMEM_TEAM_INVALID, 0, &context) &&
                context == SHMEM_CTX_INVALID);
    assert_true(shmem_ctx_get_team(context, &team) && team == SHMEM_TEAM_INVALID);
    shmem_ctx_session_start(context, SHMEM_CTX_SESSION_BATCH, NULL, 0);
    shmem_ctx_quiet(context);
    shmem_ctx_destroy(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {PE_CASE(nested_splits_have_the_right_members),
                                       PE_CASE(a_bad_split_fails_in_every_pe),
                                       PE_CASE(teams_run_out_everywhere_at_once_and_come_back),
                                       PE_CASE(configurations_and_predefined_handles)};
    return RUN_ON_PES(tests);
}
