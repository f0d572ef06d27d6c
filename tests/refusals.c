/* What a GPU would get wrong is refused when the program links, with its place. */
#include "workshop.h"

#include <stdio.h>
#include <unistd.h>

/* The declarations stand on line 2 and the body on line 4. */
static void write_kernel(const char *macro, const char *declarations, const char *body) {
    write_source("app.c",
                 "#include \"common.h\"\n%s\n%s(step, (i), (double *, out), (void *, p)) {\n%s\n}\n"
                 "int main(void) { weft_for(weft_par, weft_range(0), step, NULL, NULL); }\n",
                 declarations, macro, body);
    write_source("common.h", "#include <alloca.h>\n#include <stdarg.h>\n#include "
                             "<stdatomic.h>\n#include <stdio.h>\n#include <weft.h>\n");
}

/* Each case has its declarations, its body and a part of the message. */
static void assert_refused(const char *const cases[][3], int count) {
    for (int k = 0; k < count; k++) {
        write_kernel("WEFT_FOR", cases[k][0], cases[k][1]);
        assert_contains(fails("weftcc -w app.c -o app"), cases[k][2]);
        assert_int_not_equal(access("app", F_OK), 0);
    }
}

TEST(each_misuse_of_a_variable_is_refused) {
    static const char *const cases[][3] = {
        {"double scale = 2;", "out[i] = scale;",
         "app.c:4: kernel \"step\" reaches the host's variable scale"},
        {"static double scale; void set(void) { scale = 1; }", "out[i] = scale;",
         "Add WEFT_CAPTURE(scale); after it"},
        {"static double v[4]; double *leak(void) { return v; }", "out[i] = v[i];",
         "Add WEFT_CAPTURE(v);"},
        {"static int n; static int *q = &n; void set(void) { *q = 1; }", "out[i] = n;",
         "Add WEFT_CAPTURE(n);"},
        {"static int n; void get(void) { scanf(\"%d\", &n); }", "out[i] = n;",
         "Add WEFT_CAPTURE(n);"},
        {"double scale; WEFT_CAPTURE(scale);", "scale += 1;",
         "app.c:4: kernel \"step\" reaches a write to the host's variable scale"},
        {"int v[9]; WEFT_CAPTURE(v); __attribute__((noinline)) static void clear(int *q) { *q = 0; "
         "}",
         "clear(v + i);", "step -> clear (app.c:4) -> a write to the host's variable v (app.c:2)"},
        {"", "static int calls; out[i] = calls++;", "a write to the host's variable calls"},
        {"double a, b; WEFT_CAPTURE(a); WEFT_CAPTURE(b);",
         "double *q = i ? &a : &b; out[i] = *q; *(void **)p = q;",
         "both reads the host's variable a and stands for its address"},
        {"double v[9]; WEFT_CAPTURE(v);",
         "double *q = v; while (q != p && *q > 0) q += (int)*q; out[i] = *q;",
         "both reads the host's variable v and stands for its address"},
        {"double (*hook)(double); WEFT_CAPTURE(hook);", "out[i] = hook(1);",
         "function pointer that may be the host's"},
        {"static struct { const char *name; int n; } s = {\"s\", 1}; void set(void) {\n#ifndef "
         "WEFT_DEVICE_PASS\ns.n = 2;\n#endif\n}",
         "out[i] = s.n;", "Add WEFT_CAPTURE(s);"},
        {"static _Thread_local int n;", "n++;", "thread-local variable n"},
    };
    assert_refused(cases, COUNT_OF(cases));
}

TEST(each_hazard_is_refused_with_its_line) {
    static const char *const cases[][3] = {
        {"", "volatile double v[20000]; v[i] = 1; out[i] = v[1];", "local variables of 157 KiB"},
        {"", "fprintf(p, \"a\");", "neither stdout nor stderr"},
        {"#include <math.h>", "out[i] = nexttoward(out[i], 0.1L);", "nexttoward()"},
        {"double v; double *const table[] = {0, &v};", "out[i] = *table[i];",
         "the host's variable v"},
        {"", "out[i] = (double)((long double)out[i] * 1.1L);",
         "app.c:4: kernel \"step\" reaches long double"},
        {"", "out[i] = (double)*(__int128_t *)p;", "__int128 and floating point"},
        {"", "double v[i + 1]; v[(int)*out] = 1; out[i] = v[1];",
         "app.c:4: kernel \"step\" reaches a local array of run-time length"},
        {"",
         "for (int k = 0; k < i; k++) { void **q = alloca(8); *q = p; p = q; } out[i] = p == out;",
         "alloca()"},
        {"", "__asm__ volatile(\"nop\");", "app.c:4: kernel \"step\" reaches inline assembly"},
        {"", "void *to[] = {&&a, &&b}; goto *to[i]; a: out[0] = 1; b: out[1] = 2;",
         "computed goto"},
        {"static double twice(double x) { return 2 * x; }",
         "out[i] = (i ? twice : (double (*)(double))p)(1);",
         "function pointer that may be the host's"},
        {"int f(int n, ...) { va_list v; va_start(v, n); n = va_arg(v, int); va_end(v); return n; "
         "}",
         "out[i] = f(1, 2);", "variable arguments"},
        {"double total;", "weft_atomic_add(&total, 1);", "a write to the host's variable total"},
        {"struct { double a[3]; } big;", "weft_atomic_store(&big, weft_atomic_load(&big));",
         "a write to the host's variable big"},
        {"typedef struct { _Atomic struct { char c[3]; } a; char after; double d; } s;",
         "out[i] = ((s *)p)->after;", "an _Atomic struct of odd size"},
        {"", "printf(\"%n\", p);", "the printf conversion %n"},
        {"", "printf(\"%d\", i);", "values do not match its format"},
        {"static const int steel = 1;", "*(const void **)p = &steel;",
         "a store of a function's or constant's address"},
        {"static const int steel = 1; __attribute__((noinline)) static int is(void *q) { return q "
         "== &steel; }",
         "out[i] = is(p);", "a comparison of a passed pointer"},
        {"static const int steel = 1;", "out[i] = p == &steel;",
         "a comparison of a passed pointer"},
        {"static const struct n { const struct n *next; int v; } ring[] = {{ring + 1, 1}, {ring, "
         "2}};",
         "out[i] = ring[i].next->v;", "self-referring constant ring"},
        {"", "printf(p, 1);", "not a constant string"},
        {"", "out[i] = printf(\"a\");", "the result of printf()"},
    };
    assert_refused(cases, COUNT_OF(cases));
}

TEST(a_refusal_shows_the_calls_that_lead_to_it) {
    write_kernel("WEFT_FOR", "void load_table(void);", "load_table();");
    write_source("table.c", "#include <stdio.h>\n__attribute__((noinline)) static void "
                            "open_it(void) {\nfopen(\"t\", \"r\");\n}\n"
                            "void load_table(void) {\nopen_it();\n}\n");
    const char *text = fails("weftcc -w app.c table.c");
    assert_contains(
        text, "weftcc: table.c:3: kernel \"step\" reaches fopen(), which cannot run on a GPU");
    assert_contains(text,
                    "step -> load_table (app.c:4) -> open_it (table.c:6) -> fopen() (table.c:3)");
}

TEST(code_that_no_gpu_kernel_reaches_is_free) {
    write_kernel("WEFT_HOST_FOR", "", "fopen(\"t\", \"r\");");
    succeeds("weftcc -w app.c");
    write_kernel("WEFT_FOR", "static void note(int loud) { if (loud) fopen(\"t\", \"r\"); }",
                 "note(0);");
    write_source("other.c",
                 "#ifdef WEFT_DEVICE_PASS\n#error not for clang\n#endif\nvoid other(void) {}\n");
    succeeds("weftcc -w app.c other.c");
    write_kernel("WEFT_FOR", "void other(void);", "other();");
    assert_contains(fails("weftcc app.c other.c"), "not for clang");
}

TEST(definitions_without_bitcode_are_refused) {
    write_source("table.c", "const double table[2] = {1, 2};\ndouble hook(void) { return 1; }\n");
    succeeds("$WEFT_CC -c table.c");
    write_kernel("WEFT_FOR", "extern const double table[2];", "out[i] = table[i];");
    assert_contains(fails("weftcc app.c table.o"), "the constant table");
    write_kernel("WEFT_FOR", "__attribute__((weak)) double hook(void) { return 0; }",
                 "out[i] = hook();");
    succeeds("weftcc app.c && weftcc app.c table.c");
    assert_contains(fails("weftcc app.c table.o"), "hook()");
    assert_contains(fails("weftcc -fvisibility=hidden -fPIC -shared app.c table.o"), "hook()");
}

TEST(the_two_compilations_must_agree) {
    write_source("app.c", "#include <weft.h>\n#ifdef WEFT_DEVICE_PASS\ntypedef float "
                          "real;\n#else\ntypedef double real;\n#endif\n"
                          "WEFT_FOR(step, (i), (real, x), (double *, out)) { out[i] = x; }\n"
                          "int main(void) { weft_for(weft_par, weft_range(0), step, 1, NULL); }\n");
    assert_contains(fails("weftcc app.c"),
                    "lay out the arguments or value of kernel \"step\" differently");
    write_kernel("WEFT_FOR", "double f();", "out[i] = f(1);");
    write_source("f.c", "double f(double x) { return x; }\n");
    assert_contains(fails("weftcc -w -std=c11 app.c f.c"), "does not match its definition");
    write_kernel("WEFT_FOR", "double f();", "out[i] = f(1.0);");
    succeeds("weftcc -w -std=c11 app.c f.c");
    assert_contains(fails("weftcc -w -std=c11 -funsigned-bitfields app.c f.c"),
                    "-funsigned-bitfields");
}

/* The kernel is refused unless the device pass sees what the host compiler does. */
TEST(every_spelling_of_an_option_reaches_the_device_pass) {
    write_source("config.h", "#define SEEN\n");
    write_kernel(
        "WEFT_FOR",
        "#if defined WEFT_DEVICE_PASS && (!defined SEEN || __FINITE_MATH_ONLY__)\n#error "
        "lost\n#endif\nint old(void) { return undeclared(); }\nint undeclared() { return 0; }",
        "printf(\"%d\", 1);");
    const char *const commands[] = {"WEFT_CC=\"$WEFT_CC -D SEEN\" weftcc",
                                    "weftcc -includeconfig.h",
                                    "weftcc --include=config.h",
                                    "weftcc -Wp,-MD,app.d,-include,config.h",
                                    "weftcc -Xpreprocessor -DSEEN -O2 -Wp,-D_FORTIFY_SOURCE=2",
                                    "weftcc -DSEEN -Ofast -O2"};
    for (int k = 0; k < COUNT_OF(commands); k++) {
        const outcome *build = shell("%s -w -Wno-implicit-function-declaration app.c", commands[k]);
        if (build->status) fail_msg("%s: %s", commands[k], build->text);
    }
    assert_contains(fails("weftcc -w -Wno-implicit-function-declaration -DSEEN -Ofast app.c"),
                    "lost");
}

TEST(a_loop_on_host_threads_is_refused_and_an_atomic_kept) {
    write_kernel("WEFT_FOR", "", "_Pragma(\"omp parallel\") out[i] = 1;");
    assert_contains(fails("weftcc -fopenmp app.c"), "kernel \"step\" reaches");
    write_kernel("WEFT_FOR", "", "_Pragma(\"omp atomic\") *out += 1;");
    if (!WITH_CUDA) skip();
    succeeds("weftcc --weft-targets=compute_70 -fopenmp app.c && grep -q "
             "'relaxed.sys.global.add.f64' a.out");
}

TEST(fast_math_still_calls_the_library) {
    write_kernel("WEFT_FOR", "#include <math.h>",
                 "out[i] = sinf((float)out[i]) + fmod(out[i], 0.3);");
    if (!WITH_CUDA) skip();
    succeeds("weftcc --weft-targets=compute_70 -ffast-math app.c && grep -q 'entry step' a.out && "
             "! grep -q -e sin.approx -e "
             "cvt.rzi.f64.f64 a.out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(each_misuse_of_a_variable_is_refused),
        CASE(each_hazard_is_refused_with_its_line),
        CASE(a_refusal_shows_the_calls_that_lead_to_it),
        CASE(code_that_no_gpu_kernel_reaches_is_free),
        CASE(definitions_without_bitcode_are_refused),
        CASE(the_two_compilations_must_agree),
        CASE(every_spelling_of_an_option_reaches_the_device_pass),
        CASE(a_loop_on_host_threads_is_refused_and_an_atomic_kept),
        CASE(fast_math_still_calls_the_library),
    };
    if (!WITH_GPU) skip_suite("this build has no GPU tools");
    return cmocka_run_group_tests(tests, open_workshop, close_workshop);
}
