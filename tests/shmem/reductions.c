/* Reductions and scans, against a loop over the PEs in order. */
#include "pes.h"

#include <complex.h>
#include <math.h>

static long sync_words[SHMEM_SYNC_SIZE];

enum { SUM, PROD, MAX, MIN, AND, OR, XOR, INSCAN, EXSCAN };

/* Every type's values pass through this one, which holds them exactly. */
typedef long double _Complex number;

typedef struct {
    size_t size;
    bool is_integer, is_complex;
    number (*get)(const void *array, size_t k);
    void (*set)(void *array, size_t k, number value);
} type;

#define INTEGER(name, T)                                                                    \
    static number get_##name(const void *array, size_t k) { return ((const T *)array)[k]; } \
    static void set_##name(void *array, size_t k, number value) {                           \
        ((T *)array)[k] = (T)(__int128)creall(value);                                       \
    }                                                                                       \
    static const type type_##name = {sizeof(T), true, false, get_##name, set_##name};
#define FIELD(name, T)                                                                          \
    static number get_##name(const void *array, size_t k) { return ((const T *)array)[k]; }     \
    static void set_##name(void *array, size_t k, number value) { ((T *)array)[k] = (T)value; } \
    static const type type_##name = {sizeof(T), false, (T)I != 0, get_##name, set_##name};
AMO_TYPES(INTEGER)
NARROW_BITWISE_TYPES(INTEGER)
INTEGER(char, char)
INTEGER(schar, signed char)
INTEGER(short, short)
REALS(FIELD)
COMPLEXES(FIELD)

static number stored(const type *t, number value) {
    number room;
    t->set(&room, 0, value);
    return t->get(&room, 0);
}

/* Small, so that sums and products of reals are exact. */
static number term(const type *t, int pe, size_t k) {
    const int whole = (int)((k * 5 + (size_t)pe * (k % 3 + 1)) % 7) - 3;
    return stored(t, pe > 8 ? 1 : (float)whole + (t->is_complex && pe % 2 ? I : 0));
}

static number joined(const type *t, int operation, number a, number b) {
    if (operation == MAX || operation == MIN)
        return (creall(a) < creall(b)) == (operation == MAX) ? b : a;
    if (!t->is_integer) return operation == PROD ? a * b : a + b;
    const uint64_t x = (uint64_t)(__int128)creall(a), y = (uint64_t)(__int128)creall(b);
    return stored(t, operation == PROD  ? x * y
                     : operation == AND ? x & y
                     : operation == OR  ? x | y
                     : operation == XOR ? x ^ y
                                        : x + y);
}

typedef struct {
    const type *of;
    int operation;
    void (*call)(void *dest, const void *source, size_t count);
} routine;

static void check(const routine *r, size_t count, bool is_in_place) {
    const type *t = r->of;
    char *place = symmetric_place(), *dest = place + t->size,
         *source = is_in_place ? dest : place + PLACE_BYTES / 2;
    for (size_t k = 0; k < count; k++) t->set(source, k, term(t, me, k));
    t->set(place, 0, 77), t->set(dest, count, 77);
    r->call(dest, source, count);
    const int terms = r->operation == INSCAN ? me + 1 : r->operation == EXSCAN ? me : n_pes;
    number expected[21]; /* terms repeat with this period */
    for (size_t k = 0; k < count; k++) {
        if (k < 21) expected[k] = terms ? term(t, 0, k) : 0;
        for (int pe = 1; k < 21 && pe < terms; pe++)
            expected[k] = joined(t, r->operation, expected[k], term(t, pe, k));
        if (t->get(dest, k) != expected[k % 21])
            fail_msg("operation %d on %zu bytes is wrong at %zu of %zu", r->operation, t->size, k,
                     count);
    }
    assert_true(t->get(place, 0) == 77 && t->get(dest, count) == 77);
}

#define ON_TEAM(name, T, suffix, operation)                                                     \
    static void name##_##suffix(void *dest, const void *source, size_t count) {                 \
        static int turn;                                                                        \
        assert_int_equal(turn++ % 2                                                             \
                             ? shmem_##suffix(SHMEM_TEAM_WORLD, (T *)dest, source, count)       \
                             : shmem_##name##_##suffix(SHMEM_TEAM_SHARED, dest, source, count), \
                         0);                                                                    \
    }
#define ON_ACTIVE_SET(name, T, suffix, operation)                                         \
    static void name##_##suffix(void *dest, const void *source, size_t count) {           \
        static T work[SHMEM_REDUCE_MIN_WRKDATA_SIZE + 1024];                              \
        shmem_##name##_##suffix(dest, source, (int)count, 0, 0, n_pes, work, sync_words); \
    }

// clang-format off
#define SUMS(name, T) TEAM(name, T, sum_reduce, SUM) TEAM(name, T, prod_reduce, PROD) \
                      TEAM(name, T, sum_inscan, INSCAN) TEAM(name, T, sum_exscan, EXSCAN)
#define ORDERS(name, T) TEAM(name, T, max_reduce, MAX) TEAM(name, T, min_reduce, MIN)
#define BITS(name, T) TEAM(name, T, and_reduce, AND) TEAM(name, T, or_reduce, OR) TEAM(name, T, xor_reduce, XOR)
#define SET_SUMS(name, T) SET(name, T, sum_to_all, SUM) SET(name, T, prod_to_all, PROD)
#define SET_ORDERS(name, T) SET_SUMS(name, T) SET(name, T, max_to_all, MAX) SET(name, T, min_to_all, MIN)
#define SET_BITS(name, T) SET_ORDERS(name, T) SET(name, T, and_to_all, AND) SET(name, T, or_to_all, OR) \
                          SET(name, T, xor_to_all, XOR)
#define ROUTINES RMA_TYPES(SUMS) COMPLEXES(SUMS) RMA_TYPES(ORDERS) \
                 BITWISE_AMO_TYPES(BITS) NARROW_BITWISE_TYPES(BITS) BITS(size, size_t) \
                 COMPLEXES(SET_SUMS) REALS(SET_ORDERS) OLD_INTEGERS(SET_BITS) SET_BITS(short, short)
// clang-format on

#define TEAM ON_TEAM
#define SET ON_ACTIVE_SET
ROUTINES
#undef TEAM
#define TEAM(name, T, suffix, operation) {&type_##name, operation, name##_##suffix},
#undef SET
#define SET TEAM
static const routine routines[] = {ROUTINES};

TEST(every_type_has_its_operations_for_short_and_long_arrays) {
    for (const routine *r = routines; r < routines + COUNT_OF(routines); r++) {
        check(r, (size_t)random_in(1, 30), random_bits() % 2);
        check(r, (size_t)random_in(630, 1100), random_bits() % 2);
    }
}

TEST(sums_and_scans_of_awkward_lengths_keep_within_their_guards) {
    static const size_t counts[] = {0, 1, 77, 78, 79, 255, 256, 512, 1024, 2040};
    static const routine sums[] = {{&type_long, SUM, long_sum_reduce},
                                   {&type_double, SUM, double_sum_to_all},
                                   {&type_double, INSCAN, double_sum_inscan},
                                   {&type_long, EXSCAN, long_sum_exscan}};
    for (int k = 0; k < 8 * COUNT_OF(counts); k++) check(&sums[k % 4], counts[k / 8], k / 4 % 2);
    for (int k = 0; k < SHMEM_SYNC_SIZE; k++) assert_int_equal(sync_words[k], SHMEM_SYNC_VALUE);
}

TEST(a_nan_loses_to_any_number) {
    for (size_t count = 3; count <= 3000; count *= 1000) {
        double *values = symmetric(3 * count, sizeof *values), *most = values + count,
               *least = most + count;
        for (size_t k = 0; k < count; k++)
            values[k] = k % 3 < 2 && me == (k % 3 ? n_pes - 1 : 0) ? 1 : NAN;
        shmem_max_reduce(SHMEM_TEAM_WORLD, most, values, count);
        shmem_min_reduce(SHMEM_TEAM_WORLD, least, values, count);
        for (size_t k = 0; k < count; k++)
            assert_true(k % 3 < 2 ? most[k] == 1 && least[k] == 1
                                  : isnan(most[k]) && isnan(least[k]));
    }
}

static double mixed(int pe, size_t k) {
    const uint64_t bits = (k * 64 + (size_t)pe + 1) * 0x9e3779b97f4a7c15;
    return ldexp((double)(int64_t)bits, (int)(bits >> 20 & 31));
}

TEST(every_pe_gets_the_bits_of_a_sum_in_pe_order) {
    enum { MOST = 100000 };
    double *source = symmetric(MOST, sizeof *source), *dest = symmetric(MOST, sizeof *dest);
    for (int trial = 0; trial < 30; trial++) {
        const size_t count = (size_t)random_size(n_pes > 8 ? MOST / 10 : MOST);
        for (size_t k = 0; k < count; k++) source[k] = mixed(me, k);
        shmem_sum_reduce(SHMEM_TEAM_WORLD, dest, source, count);
        for (size_t k = 0; k < count; k++) {
            double sum = mixed(0, k);
            for (int pe = 1; pe < n_pes; pe++) sum += mixed(pe, k);
            if (dest[k] != sum) fail_msg("element %zu of %zu differs", k, count);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        PE_CASE(every_type_has_its_operations_for_short_and_long_arrays),
        PE_CASE(sums_and_scans_of_awkward_lengths_keep_within_their_guards),
        PE_CASE(a_nan_loses_to_any_number), PE_CASE(every_pe_gets_the_bits_of_a_sum_in_pe_order)};
    return RUN_ON_PES(tests);
}
