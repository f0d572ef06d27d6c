/* Atomic arithmetic on every type, and the whole-object atomics on every size. */
#include "support.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

typedef enum { ADD, SUB, MUL, MIN, MAX, AND, OR, XOR, OPERATIONS } operation;

static uint64_t digest(const void *bytes, size_t size, int cell) {
    uint64_t hash = (uint64_t)cell;
    for (size_t k = 0; k < size; k++)
        hash = (hash ^ hash >> 29 ^ ((const uint8_t *)bytes)[k]) * 0x100000001b3;
    return hash;
}

/* Constant, sorted, cycling, skewed or random, so that lanes meet in every way. */
static int *random_cells(int64_t count, int cells) {
    int *cell = host_array(count, sizeof *cell);
    const int64_t way = random_in(0, 4);
    for (int64_t i = 0; i < count; i++)
        cell[i] =
            (int)(way == 0   ? 0
                  : way == 1 ? i * cells / count
                  : way == 2 ? i % 3 % cells
                             : random_in(0, way == 3 ? random_in(0, cells - 1) / 8 : cells - 1));
    return cell;
}

#define ARITHMETIC(call, p, b) \
    op == ADD ? call##_add(p, b) : op == SUB ? call##_sub(p, b) : call##_mul(p, b)
#define ORDERED(call, p, b) \
    op == MIN ? call##_min(p, b) : op == MAX ? call##_max(p, b) : ARITHMETIC(call, p, b)
#define BITWISE(call, p, b)        \
    op == AND   ? call##_and(p, b) \
    : op == OR  ? call##_or(p, b)  \
    : op == XOR ? call##_xor(p, b) \
                : ORDERED(call, p, b)

#define plain_add(a, b) (wide)(a) + (wide)(b)
#define plain_sub(a, b) (wide)(a) - (wide)(b)
#define plain_mul(a, b) (wide)(a) * (wide)(b)
#define plain_min(a, b) (wide)((a) < (b) ? (a) : (b))
#define plain_max(a, b) (wide)((a) > (b) ? (a) : (b))
#define plain_and(a, b) (wide)((a) & (b))
#define plain_or(a, b) (wide)((a) | (b))
#define plain_xor(a, b) (wide)((a) ^ (b))

/* Odd, so that products do not die out. Reals stay exact, so that any order gives the same sums. */
#define SOME_INTEGER (((wide)random_bits() << 63 << 1 | random_bits()) | (op == MUL))
#define SOME_REAL (op == MUL ? 1 - 2 * random_in(0, 1) : random_in(-99, 99))
#define SOME_COMPLEX (op == MUL ? (random_bits() % 2 ? I : -1) : SOME_REAL + SOME_REAL * I)

/*
 * If the operations took turns, then each cell's first value and the results are the same set as
 * the old values and its last one. Adding 0 makes -0 and +0 alike.
 */
#define TEST_NUMBERS(name, type, wide_type, family, operations, some)                             \
    WEFT_FOR(on_##name, (i), (operation, op), (type *, cells), (const int *, cell),               \
             (const type *, operand), (type *, old)) {                                            \
        if (i % 7 != 3) old[i] = (type)(family(weft_atomic_fetch, &cells[cell[i]], operand[i]));  \
    }                                                                                             \
    TEST(name##_take_turns) {                                                                     \
        typedef wide_type wide;                                                                   \
        for (int trial = 0; trial < 2 * (operations); trial++, free_arrays()) {                   \
            const operation op = (operation)(trial / 2);                                          \
            const int n = (int)random_size(affordable(5000)) + 40, m = (int)random_size(50);      \
            const int *cell = random_cells(n, m);                                                 \
            type *values = host_array(n + m, sizeof(type)), *old = device_array(n, sizeof(type)); \
            for (int k = 0; k < n + m; k++) values[k] = (type)(some);                             \
            type *cells = uploaded(values + n, m, sizeof(type));                                  \
            weft_for(weft_par, weft_range(n), on_##name, op, cells,                               \
                     uploaded(cell, n, sizeof(int)), uploaded(values, n, sizeof(type)), old);     \
            old = downloaded(old, n, sizeof(type));                                               \
            cells = downloaded(cells, m, sizeof(type));                                           \
            uint64_t balance = 0;                                                                 \
            for (int k = 0; k < n + m; k++) {                                                     \
                if (k < n && k % 7 == 3) continue;                                                \
                const type taken = (type)((k < n ? old[k] : cells[k - n]) + (type)0),             \
                           given = (type)((k < n ? (type)(family(plain, old[k], values[k]))       \
                                                 : values[k]) +                                   \
                                          (type)0);                                               \
                balance += digest(&given, sizeof given, k < n ? cell[k] : k - n) -                \
                           digest(&taken, sizeof taken, k < n ? cell[k] : k - n);                 \
            }                                                                                     \
            if (balance) fail_msg("operation %d on %d cells", op, m);                             \
        }                                                                                         \
    }

// NOLINTBEGIN(bugprone-signed-char-misuse, cert-str34-c)
TEST_NUMBERS(bytes, int8_t, uint64_t, BITWISE, OPERATIONS, SOME_INTEGER)
// NOLINTEND(bugprone-signed-char-misuse, cert-str34-c)
TEST_NUMBERS(shorts, uint16_t, uint64_t, BITWISE, OPERATIONS, SOME_INTEGER)
TEST_NUMBERS(ints, int32_t, uint64_t, BITWISE, OPERATIONS, SOME_INTEGER)
TEST_NUMBERS(unsigned_longs, uint64_t, uint64_t, BITWISE, OPERATIONS, SOME_INTEGER)
TEST_NUMBERS(wide_integers, __int128_t, __uint128_t, BITWISE, OPERATIONS, SOME_INTEGER)
TEST_NUMBERS(floats, float, float, ORDERED, AND, SOME_REAL)
TEST_NUMBERS(doubles, double, double, ORDERED, AND, SOME_REAL)
TEST_NUMBERS(complex_floats, float complex, float complex, ARITHMETIC, MIN, SOME_COMPLEX)
TEST_NUMBERS(complex_doubles, double complex, double complex, ARITHMETIC, MIN, SOME_COMPLEX)

typedef struct {
    unsigned least, bits[3];
    long long most, product;
    float narrow, subnormal;
    float complex small;
    double wide, nan_first, nan_later, row[3];
    double complex large;
} tallies;

static void add_to_row(void *row, const void *unused WEFT_UNUSED) {
    for (int k = 0; k < 3; k++) ((double *)row)[k] += k;
}

WEFT_FOR(tally, (i), (tallies *, t)) {
    weft_atomic_min(&t->least, (unsigned)(i - 1));
    weft_atomic_and(&t->bits[0], ~(1U << i % 5));
    weft_atomic_or(&t->bits[1], 1U << i % 5);
    weft_atomic_xor(&t->bits[2], (unsigned)i);
    weft_atomic_max(&t->most, -1 - i);
    weft_atomic_mul(&t->product, i < 10 ? 2 : 1);
    weft_atomic_sub(&t->narrow, 0.5F);
    weft_atomic_add(&t->subnormal, i < 100 ? FLT_TRUE_MIN : 0);
    weft_atomic_update(&t->row, add_to_row, NULL);
    weft_atomic_sub(&t->small, 1 + 2 * I);
    weft_atomic_add(&t->wide, 0.25, i % 7 ? WEFT_RELAXED : WEFT_SEQ_CST);
    weft_atomic_add(&t->large, 3 - I);
    weft_atomic_max(&t->nan_first, (double)i);
    weft_atomic_min(&t->nan_later, i % 2 ? NAN : (double)-i);
}

TEST(operations_need_not_fetch) {
    tallies *t = uploaded(&(tallies){9, {255}, INT64_MIN, 1, .nan_first = NAN}, 1, sizeof *t);
    weft_for(weft_par, weft_range(1001), tally, t);
    t = downloaded(t, 1, sizeof *t);
    assert_true(t->least == 0 && t->most == -1 && t->product == 1024);
    assert_true(t->bits[0] == 224 && t->bits[1] == 31 && t->bits[2] == 1000);
    assert_true(t->narrow == -500.5F && t->wide == 250.25);
    assert_true(t->small == -1001 - 2002 * I && t->large == 3003 - 1001 * I);
    assert_true(t->subnormal == 100 * FLT_TRUE_MIN && t->row[2] == 2002);
    assert_true(t->nan_first == 1000 && t->nan_later == -1000);
}

TEST(the_host_has_them_too) {
    long double x = 3;
    char c = 'a';
    const void *volatile pointer = NULL;
    assert_true(weft_atomic_fetch_mul(&x, 1 + 0x1p-60L) == 3);
    assert_true(weft_atomic_fetch_max(&x, 3) == 3 + 0x3p-60L && x == 3 + 0x3p-60L);
    assert_int_equal(weft_atomic_fetch_add(&c, weft_atomic_load(&(const char){2})), 'a');
    assert_int_equal(c, 'c');
    static const __int128_t read_only = 5;
    assert_true(weft_atomic_load(&read_only) == 5);
    weft_atomic_store(&pointer, &c, WEFT_RELEASE);
    assert_ptr_equal(weft_atomic_load(&pointer, WEFT_ACQUIRE), &c);
}

/* Every part of an object holds the same number, so a torn one shows. */
#define TEST_OBJECTS(name, part_type, parts)                                                      \
    typedef struct {                                                                              \
        part_type part[parts];                                                                    \
    } name;                                                                                       \
    static name name##_of(part_type number) {                                                     \
        name made;                                                                                \
        for (int k = 0; k < (parts); k++) made.part[k] = number;                                  \
        return made;                                                                              \
    }                                                                                             \
    static int is_torn_##name(name x) { return x.part[0] != x.part[(parts) - 1]; }                \
    static void raise_##name(void *x, const void *by) {                                           \
        for (int k = 0; k < (parts); k++) ((name *)x)->part[k] += *(const part_type *)by;         \
    }                                                                                             \
    WEFT_REDUCE(use_##name, (i), (weft_sum_i32, torn), (name *, counter), (name *, box)) {        \
        if (i % 4 == 0) {                                                                         \
            name seen = weft_atomic_load(counter);                                                \
            while (!weft_atomic_compare_exchange(counter, &seen, name##_of(seen.part[0] + 1)))    \
                *torn += is_torn_##name(seen);                                                    \
        } else if (i % 4 == 1) {                                                                  \
            weft_atomic_store(box, name##_of((part_type)i));                                      \
        } else {                                                                                  \
            *torn += is_torn_##name(weft_atomic_exchange(box, name##_of((part_type)i)));          \
            *torn +=                                                                              \
                is_torn_##name(weft_atomic_fetch_update(counter, raise_##name, &(part_type){2})); \
        }                                                                                         \
    }                                                                                             \
    TEST(name##_stay_whole) {                                                                     \
        for (int shift = 0; shift < 2; shift++) { /* aligned to its size, and not */              \
            name *pair = (name *)((part_type *)device_array(3, sizeof(name)) + shift);            \
            int torn = -1;                                                                        \
            weft_reduce(weft_par, weft_range(400), use_##name, &torn, pair, pair + 1);            \
            const name counted = *(name *)downloaded(pair, 1, sizeof(name));                      \
            assert_int_equal(torn + is_torn_##name(counted), 0);                                  \
            assert_true(counted.part[0] == (part_type)500);                                       \
        }                                                                                         \
    }

TEST_OBJECTS(three_bytes, uint8_t, 3)
TEST_OBJECTS(eight_bytes, uint32_t, 2)
TEST_OBJECTS(sixteen_bytes, uint64_t, 2)
TEST_OBJECTS(large_objects, uint32_t, 33)

WEFT_FOR(on_stack, (i), (int *, out)) {
    int own[2] = {(int)i, 0};
    weft_atomic_add(&own[out[i]], 1);
    weft_atomic_mul(&own[out[i]], 2);
    out[i] = own[0];
}

WEFT_TEAM_FOR(in_scratch, team, (double *, out)) {
    double *sum = weft_team_scratch(team, sizeof *sum, sizeof *sum);
    double(*row)[3] = weft_team_scratch(team, sizeof *row, sizeof *sum);
    WEFT_TEAM_SINGLE(team) *sum = (*row)[2] = 0;
    weft_team_barrier(team);
    weft_atomic_add(sum, weft_team_rank(team));
    weft_atomic_update(row, add_to_row, NULL);
    weft_team_barrier(team);
    WEFT_TEAM_SINGLE(team) out[weft_team_index(team)] = *sum + (*row)[2];
}

TEST(objects_may_be_local_or_in_scratch) {
    int *doubled = device_array(100, sizeof *doubled);
    double *sums = device_array(3, sizeof *sums);
    weft_for(weft_par, weft_range(100), on_stack, doubled);
    weft_for(weft_par, weft_league(3, .team_size = 75, .scratch = 32), in_scratch, sums);
    doubled = downloaded(doubled, 100, sizeof *doubled);
    sums = downloaded(sums, 3, sizeof *sums);
    for (int i = 0; i < 100; i++) assert_true(doubled[i] == 2 * i + 2 && sums[i % 3] == 2775 + 150);
}

/* The last item to arrive must see what every other wrote before it did. */
WEFT_FOR(hand_over, (i), (int, count), (int *, arrived), (int *, notes), (int *, total)) {
    notes[i] = 1;
    if (weft_atomic_fetch_add(arrived, 1, WEFT_ACQ_REL) < count - 1) return;
    for (int k = 0; k < count; k++) *total += notes[k];
}

WEFT_FOR(hand_over_by_fences, (i), (int, count), (int *, arrived), (int *, notes), (int *, total)) {
    notes[i] = 1;
    weft_atomic_fence(WEFT_RELEASE);
    if (weft_atomic_fetch_add(arrived, 1) < count - 1) return;
    weft_atomic_fence(WEFT_ACQUIRE);
    for (int k = 0; k < count; k++) *total += notes[k];
}

TEST(fences_carry_other_writes) {
#ifdef __has_feature
    if (__has_feature(thread_sanitizer)) skip(); /* which knows no fences */
#endif
    const int count = (int)affordable(30000);
    int *memory = device_array(count + 2, sizeof *memory);
    weft_for(weft_par, weft_range(count), hand_over_by_fences, count, memory, memory + 2,
             memory + 1);
    assert_int_equal(((int *)downloaded(memory, 2, sizeof *memory))[1], count);
}

TEST(orders_carry_other_writes) {
    const int count = (int)affordable(30000);
    int *memory = device_array(count + 2, sizeof *memory);
    weft_for(weft_par, weft_range(count), hand_over, count, memory, memory + 2, memory + 1);
    assert_int_equal(((int *)downloaded(memory, 2, sizeof *memory))[1], count);
}

WEFT_FOR(askew, (i), (int, size), (void *, object)) {
    if (size == 2) weft_atomic_compare_exchange((short *)object, &(short){0}, 1);
    else if (size == 8) weft_atomic_add((double *)object, 1);
    else weft_atomic_store((large_objects *)object, large_objects_of(1));
}

TEST(a_misaligned_object_is_an_error) {
    static const char *const sizes[] = {"2", "8", "large"};
    for (int k = 0; k < COUNT_OF(sizes); k++) {
        const outcome *run = run_self("", sizes[k]);
        assert_contains(run->text, "aligned");
        assert_int_equal(run->status, 1);
    }
}

int main(int argc, char **argv) {
    if (argc > 1)
        return weft_for(weft_par, weft_range(1), askew, argv[1][0] - '0',
                        (char *)weft_alloc(weft_par, "bytes", 256) + 3);
    const struct CMUnitTest tests[] = {
        CASE(bytes_take_turns),
        CASE(shorts_take_turns),
        CASE(ints_take_turns),
        CASE(unsigned_longs_take_turns),
        CASE(wide_integers_take_turns),
        CASE(floats_take_turns),
        CASE(doubles_take_turns),
        CASE(complex_floats_take_turns),
        CASE(complex_doubles_take_turns),
        CASE(operations_need_not_fetch),
        CASE(the_host_has_them_too),
        CASE(three_bytes_stay_whole),
        CASE(eight_bytes_stay_whole),
        CASE(sixteen_bytes_stay_whole),
        CASE(large_objects_stay_whole),
        CASE(objects_may_be_local_or_in_scratch),
        CASE(fences_carry_other_writes),
        CASE(orders_carry_other_writes),
        CASE(a_misaligned_object_is_an_error),
    };
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
