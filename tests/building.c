/* weftcc as a compiler, and an installed Weft. */
#include "workshop.h"

#include <stdio.h>
#include <unistd.h>

static void write_program(void) {
    write_source(
        "app.c",
        "#include <stdio.h>\n#include <weft.h>\n"
        "double scale(double);\n"
        "WEFT_REDUCE(total, (i, j), (weft_sum_f64, sum), (double, x)) { *sum += scale(x); }\n"
        "WEFT_FOR(idle, (i)) {}\n"
        "WEFT_SCAN(unused, (i), (weft_max_u8, most, final)) {}\n"
        "int main(void) {\n"
        "    double sum;\n"
        "    size_t n = 5;\n"
        "    weft_for(weft_hot, weft_range(n), idle);\n"
        "    weft_reduce(weft_par, weft_range(n, 2), total, &sum, 1.5);\n"
        "    return printf(\"%%g\\n\", sum) < 0;\n"
        "}\n");
    write_source("my scale.c", "#ifndef FACTOR\n#define FACTOR 2\n#endif\ndouble scale(double x) { "
                               "return FACTOR * x; }\n");
}

TEST(builds_in_one_step_or_several) {
    write_program();
    assert_contains(succeeds("weftcc -O2 app.c 'my scale.c' && ./a.out"), "30\n");
    assert_contains(
        succeeds("weftcc -c app.c 'my scale.c' -DFACTOR=3 && ar rcs libscale.a 'my scale.o' && "
                 "weftcc app.o -L. -lscale -o app && ./app"),
        "45\n");
    assert_contains(
        succeeds(
            "echo \"'my scale.c' -D FACTOR=4\" >more && weftcc -x c - @more -oapp <app.c && ./app"),
        "60\n");
    succeeds("weftcc -MMD -c app.c -o first.o && grep -q '^first.o: app.c' first.d && ! grep "
             "scratch first.d");
    assert_contains(succeeds("weftcc -r app.c 'my scale.c' -o both.o && weftcc both.o && ./a.out"),
                    "30\n");
    succeeds("weftcc -g -gsplit-dwarf app.c 'my scale.c' -o app && test -f app-app.dwo -a ! -f "
             "app-app.o");
    succeeds("weftcc app.c -Wl,--version -o nothing");
    assert_contains(succeeds("weftcc -E app.c | grep weft_dispatch"), "weft_dispatch");
}

TEST(the_readme_example_runs) {
    assert_contains(succeeds("sed -n '/^```c$/,/^```$/{/```/!p}' '" SOURCE_DIR
                             "/README.md' >first.c && weftcc -O2 -Wall -Werror first.c && ./a.out"),
                    "pi = 3.141592653");
}

TEST(the_manual_examples_run) {
    static const char *const pages[] = {"views", "teams", "simd"};
    for (int k = 0; k < COUNT_OF(pages); k++)
        assert_contains(
            shell("sed -n '/^```c$/,/^```$/{/```/!p}' '" SOURCE_DIR
                  "/docs/%s.md' >page.c && weftcc -O2 -Wall -Wextra -Werror page.c && ./a.out",
                  pages[k])
                ->text,
            "result: 3\n");
}

#define STRICT \
    "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wundef -Wcast-qual -Wfloat-equal -Werror"

TEST(headers_are_clean_under_strict_flags) {
    write_program();
    const char *const flags[] = {"-std=c11 -O0",
                                 "-std=c17 -Og -g",
                                 "-std=gnu2x -Os -flto",
                                 "-O3 -ffast-math -march=native",
                                 "-O2 -fopenmp -D_FORTIFY_SOURCE=2 -fstack-protector-all",
                                 "-O1 -ffunction-sections -fdata-sections -Wl,--gc-sections -s"};
    for (int k = 0; k < COUNT_OF(flags); k++) {
        const outcome *build =
            shell("weftcc %s " STRICT " app.c 'my scale.c' -o app && ./app", flags[k]);
        assert_contains(build->text, "30\n");
    }
}

/* Without the source lines that the compiler quotes. */
static const char *errors_in_bad_source(void) {
    return fails("weftcc -fsyntax-only bad.c 2>log || { grep error log | tr G g; false; }");
}

TEST(mismatches_do_not_compile) {
    static const char *const cases[][2] = {
        {"weft_reduce(weft_par, weft_range(4), sum, &(float){0}, x)", "incompatible"},
        {"weft_reduce(weft_par, weft_range(4), sum, x, (float *)x)", "incompatible"},
        {"weft_reduce(weft_par, weft_range(4), sum, x, (const double *)x)", "qualifier"},
        {"weft_reduce(weft_par, weft_range(4), sum, x, 5)", "conversion"},
        {"weft_reduce(weft_par, weft_range(4), sum, x)", "too few"},
        {"weft_reduce(weft_par, weft_range(4), sum, x, x, x)", "too many"},
        {"weft_reduce(weft_par, weft_range(4, 4), sum, x, x)",
         "rank mismatch; give the range one dimension for each index of sum"},
        {"weft_for(weft_par, weft_range(4), sum, x, x)", "weft_for cannot launch sum"},
        {"weft_reduce(weft_par, weft_range(x), sum, x, x)", "invalid operands"},
        {"weft_join(weft_sum_f32, x, 1)", "generic"},
        {"} WEFT_SCAN(s, (i, j), (weft_sum_f64, p, final)) {", "scan s must have one index"},
        {"} WEFT_FOR(k, (a, b, c, d, e, f, g)) {", "over 6 indices"},
        {"} typedef int three[3]; WEFT_FOR(k, (i), (three, t)) {", "argument t cannot be copied"},
        {"} WEFT_FOR(k, (i), E(a), E(b), E(c), E(d), (int, z)) {", "over 32 arguments"},
        {"} void z(int *); void j(int *, int *); WEFT_REDUCER(r, int, z, j); void g(void) {",
         "j must be a function void (int *, const int *)"},
        {"} typedef struct { char c[2049]; } b; void z(b *); void j(b *, const b *); "
         "WEFT_REDUCER(r, b, z, j); void g(void) {",
         "over 2048 bytes"},
    };
    for (int k = -1; k < COUNT_OF(cases); k++) {
        write_source("bad.c",
                     "#include <weft.h>\n"
                     "#define E(p) (int, p##1), (int, p##2), (int, p##3), (int, p##4), (int, "
                     "p##5), (int, p##6), (int, p##7), (int, p##8)\n"
                     "WEFT_REDUCE(sum, (i), (weft_sum_f64, s), (double *, x)) { *s += x[i]; }\n"
                     "void f(double *x) { %s; }\n",
                     k < 0 ? "weft_reduce(weft_par, weft_range(4), sum, x, x)" : cases[k][0]);
        if (k < 0) succeeds("weftcc -fsyntax-only bad.c");
        else assert_contains(errors_in_bad_source(), cases[k][1]);
    }
}

TEST(misused_views_and_teams_do_not_compile) {
    static const char *const cases[][2] = {
        {"weft_at(m, 1, 2) = weft_at(c, 2, 1)", NULL},
        {"weft_at(m, 1) = 0", "one index for each dimension"},
        {"weft_at(m, 1, 2, 3) = 0", "one index for each dimension"},
        {"m = weft_view_new(matrix, weft_par, NULL, 4)", "one extent for each dimension"},
        {"weft_view_copy(weft_par, c, m)", "elements are const"},
        {"c = weft_view_mirror(c)", "elements are const"},
        {"m = weft_view_as(matrix, c)", "those of matrix must be too"},
        {"weft_view_copy(weft_par, m, (row){0})", "ranks differ"},
        {"WEFT_VIEW(floats, float, 2); weft_view_copy(weft_par, m, (floats){0})",
         "element types differ"},
        {"(void)weft_slice(row, m, weft_all, weft_all)", "as many dimensions as row has"},
        {"} WEFT_FOR(k, (i)) {} void g(void) { weft_for(weft_par, weft_league(4), k)",
         "a team kernel a weft_league"},
        {"} WEFT_TEAM_FOR(k, team) {} void g(void) { weft_for(weft_par, weft_range(4), k)",
         "a team kernel a weft_league"},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        write_source("bad.c",
                     "#include <weft.h>\n"
                     "WEFT_VIEW(row, double, 1);\n"
                     "WEFT_VIEW(matrix, double, 2);\n"
                     "WEFT_VIEW(const_matrix, const double, 2);\n"
                     "void f(matrix m, const_matrix c) { %s; }\n",
                     cases[k][0]);
        if (cases[k][1]) assert_contains(errors_in_bad_source(), cases[k][1]);
        else
            succeeds("weftcc -fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror "
                     "bad.c");
    }
}

static void write_algorithms(const char *statement) {
    write_source("bad.c",
                 "#include <weft.h>\n"
                 "WEFT_SCATTER(spread, (i), (weft_bins_f64, b)) { weft_scatter_add(b, i, 1); }\n"
                 "WEFT_REDUCE_ARRAY(rows, (i, j), (weft_sum_f64, s)) { s[j] += (double)i; }\n"
                 "WEFT_SELECTOR(odd, (i), (double, v)) { return i %% 2; }\n"
                 "WEFT_REDUCE(sum, (i), (weft_exact_sum_f64, s)) { weft_exact_add(s, 1); }\n"
                 "int main(void) { double x[2] = {0}; const double *c = x; int64_t n = 0; %s; }\n",
                 statement);
}

TEST(algorithms_are_clean_and_check_their_types) {
    static const char *const cases[][2] = {
        {"weft_atomic_or(x, 1)", "a bitwise atomic needs an integer"},
        {"weft_atomic_max(&(float _Complex){0}, 1)", "no minimum or maximum"},
        {"weft_atomic_add(c, 1)", "cannot change a const object"},
        {"weft_atomic_load(&x)", "an array is no value"},
        {"weft_atomic_add(x, 1, WEFT_RELEASE, WEFT_ACQUIRE)", "at most one order"},
        {"weft_atomic_compare_exchange(x, &n, 1)", "generic"},
        {"weft_sort(weft_par, &(long double){0}, 1)", "a key must be"},
        {"weft_unique(weft_par, &n, 1, x, 1, &n)", "generic"},
        {"weft_scatter(weft_par, weft_range(2), spread, &n, 2)", "incompatible"},
        {"weft_select(weft_par, odd, c, 2, x, 2, &n)", "qualifier"},
    };
    for (int k = 0; k < COUNT_OF(cases); k++) {
        write_algorithms(cases[k][0]);
        assert_contains(errors_in_bad_source(), cases[k][1]);
    }
    write_algorithms(
        "weft_exact e; weft_random r = weft_random_stream(1, 2); volatile char b = 0;"
        "weft_scatter(weft_par, weft_range(2), spread, x, 2);"
        "weft_reduce_array(weft_par, weft_range(3, 2), rows, x, 2);"
        "weft_partition(weft_par, odd, x, c, 2, &n); weft_sort_by_key(weft_par, x, &e.word[0], 2);"
        "weft_reduce(weft_par, weft_range(2), sum, &e); weft_atomic_store(x, weft_exact_value(&e));"
        "weft_atomic_add(x + 1, weft_random_normal(&r), WEFT_RELEASE); weft_atomic_fetch_xor(&b, "
        "1);"
        "return weft_lower_bound(c, 1, 3) != 1 || weft_atomic_load(c) < 2");
    static const char *const flags[] = {"-std=c11 -O0", "-Og", "-O3 -ffast-math"};
    for (int k = 0; k < COUNT_OF(flags); k++)
        assert_string_equal(shell("weftcc --weft-targets=none %s " STRICT
                                  " bad.c -lm && ./a.out || echo failed",
                                  flags[k])
                                ->text,
                            "");
}

TEST(a_vector_too_wide_for_the_build_cannot_leave_a_kernel) {
#ifndef __x86_64__
    skip();
#endif
    write_source(
        "wide.c",
        "#include <weft.h>\ntypedef double v4 __attribute__((vector_size(32)));\nv4 twice(v4);\n"
        "WEFT_FOR(k, (i), (v4 *, x)) { x[i] = twice(x[i]); }\n"
        "void f(v4 *x) { weft_for(weft_par, weft_range(1), k, x); }\n");
    assert_contains(fails("weftcc -O2 -c wide.c"), "changes the ABI");
    succeeds("weftcc -O2 -mavx -c wide.c");
}

TEST(bad_command_lines_name_the_cause) {
    write_program();
    assert_contains(fails("weftcc --weft-targets=sm_9O app.c"), "the target \"sm_9o\" is unknown");
    assert_contains(fails("WEFT_TARGETS=sm_35 weftcc app.c"), "from 70 up");
    assert_contains(fails("weftcc --weft-target=none app.c"), "--weft-help");
    assert_contains(fails("WEFT_CC=no-such-cc weftcc app.c"), "cannot run no-such-cc");
    assert_contains(fails("weftcc app.c -o"), "-o needs a value");
    assert_contains(fails("weftcc app.c -o ./app.c"), "also an input");
    assert_contains(fails("weftcc -static app.c"), "cannot be linked with -static");
    assert_contains(fails("weftcc missing.c"), "missing.c");
    assert_contains(fails("weftcc app.c"), "scale");
    assert_contains(fails("WEFT_CUDA_HOME=/nowhere weftcc --weft-targets=sm_90 app.c"),
                    "cannot build for sm_90");
    assert_contains(fails("WEFT_ROCM_BITCODE=/nowhere weftcc --weft-targets=gfx942 app.c"),
                    "cannot build for gfx942");
    assert_contains(fails("weftcc --weft-targets=gfx1 app.c"), "cannot build for gfx1");
    assert_contains(succeeds("WEFT_TARGETS= WEFT_CUDA_HOME=/nowhere WEFT_ROCM_BITCODE=/nowhere "
                             "weftcc app.c 'my scale.c'"),
                    "building for the CPU only, because");
    assert_string_equal(succeeds("weftcc '--weft-targets= NONE ' app.c 'my scale.c' && ./a.out"),
                        "30\n");
}

TEST(images_assemble_for_several_gpus_and_repeat) {
    if (!WITH_GPU) skip();
    write_program();
    succeeds("for out in one two; do weftcc '--weft-targets=SM_80, sm_90,compute_75' app.c 'my "
             "scale.c' -o $out || exit; done; "
             "cmp one two && grep -q 'target sm_75' one && grep -q 'arch sm_80' one && grep -q "
             "'arch sm_90' one && ! grep -q weft.bitcode one");
}

TEST(an_installation_works_wherever_it_is_moved) {
    write_program();
    succeeds("'" CMAKE "' --install '" BUILD_DIR "' --prefix first && mv first moved");
    assert_contains(succeeds("moved/bin/weftcc app.c 'my scale.c' -o app && ./app && ldd app"),
                    "moved/");
    assert_contains(succeeds("moved/bin/weft-info"), "openmp, device 0");
    assert_contains(fails("WEFT_BACKEND=abacus moved/bin/weft-info"), "abacus");
    assert_string_equal(succeeds("$WEFT_CC -O2 app.c 'my scale.c' -o plain $(pkg-config --cflags "
                                 "--libs $(find moved -name weft.pc)) && ./plain"),
                        "30\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(builds_in_one_step_or_several),
        CASE(the_readme_example_runs),
        CASE(the_manual_examples_run),
        CASE(headers_are_clean_under_strict_flags),
        CASE(mismatches_do_not_compile),
        CASE(misused_views_and_teams_do_not_compile),
        CASE(algorithms_are_clean_and_check_their_types),
        CASE(a_vector_too_wide_for_the_build_cannot_leave_a_kernel),
        CASE(bad_command_lines_name_the_cause),
        CASE(images_assemble_for_several_gpus_and_repeat),
        CASE(an_installation_works_wherever_it_is_moved),
    };
    return cmocka_run_group_tests(tests, open_workshop, close_workshop);
}
