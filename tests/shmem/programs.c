/* Programs as people have written and built them. */
#include "../workshop.h"

#include <stdio.h>

static const char ring[] =
    "#define max 4\n#define p 1\n#define g 9.8\n#define put no\n#define test no\n"
    "#include <mpp/shmem.h>\n#include <mpp/shmemx.h>\n"
    "#ifndef __cplusplus\ntypedef enum { false, true } bool;\n#endif\n"
    "static long zeros[40000], ones[40000] = {1}, sync[_SHMEM_REDUCE_SYNC_SIZE], work[2];\n"
    "static const long twos[40000] = {2};\n"
    "int main(void) {\n"
    "    int next;\n"
    "    start_pes(0);\n"
    "    next = (_my_pe() + 1) % _num_pes();\n"
    "    shmem_long_p(zeros + 39999, shmem_long_g(twos, next) + shmem_long_fadd(ones, 1, next), "
    "next);\n"
    "    shmem_quiet();\n    shmem_barrier_all();\n"
    "    shmem_long_sum_to_all(zeros, zeros + 39999, 1, 0, 0, _num_pes(), work, sync);\n"
    "    return zeros[0] != 9 || ones[0] != 2;\n"
    "}\n";

TEST(every_dialect_and_kind_of_executable_has_symmetric_variables) {
    static const char *const builds[] = {
        "-O2 -std=c89",
        "-O0 -std=c99 -pedantic -no-pie",
        "-O1 -std=c11 -pedantic -fuse-ld=lld -Wl,-z,now",
        "-O2 -Wl,-z,norelro -Wconversion -Wshadow",
        "-O2 --weft-cc g++ -std=c++11 -pedantic -x c++",
#ifdef __x86_64__
        "-O2 --weft-cc gcc -mcmodel=medium -masm=intel",
#endif
    };
    write_source("ring.c", "%s", ring);
    for (int k = 0; k < COUNT_OF(builds); k++) {
        char command[256];
        snprintf(command, sizeof command,
                 "weftcc --weft-targets=none -Wall -Wextra -Werror %s ring.c -o ring && weftrun -n "
                 "3 ./ring",
                 builds[k]);
        succeeds(command);
    }
}

TEST(generic_names_check_their_types_and_ignore_a_programs_macros) {
    write_source(
        "generic.c",
        "#include <shmem.h>\n#define g 9.8\n#define p 2\n#define put no\n"
        "T x;\nvoid f(void) { shmem_p(&x, shmem_g(&x, 0), 0); shmem_put(&x, &x, 1, 0); }\n");
    succeeds("weftcc -fsyntax-only -DT=float generic.c");
    fails("weftcc -fsyntax-only -DT='char *' generic.c");
}

TEST(small_operations_call_nothing) {
    write_source(
        "small.c",
        "#include <shmem.h>\nlong f(long *x, int pe) {\n"
        "    shmem_p(x, 1, pe); shmem_fence(); shmem_putmem(x, &pe, 4, pe); shmem_quiet();\n"
        "    return shmem_g(x, pe) + shmem_atomic_fetch_add(x, 2, pe);\n}\n");
    assert_string_equal(
        succeeds("weftcc -O2 -c small.c && nm -u small.o | grep -E ' (shmem|mem)' | wc -l"), "0\n");
}

TEST(a_profiler_intercepts_routines) {
    write_source(
        "profiler.c",
        "#include <pshmem.h>\n#include <stdio.h>\nstatic int calls;\n"
        "void shmem_int_p(int *to, int value, int pe) { calls++; pshmem_int_p(to, value, pe); }\n"
        "void shmem_barrier_all(void) { calls += 10; pshmem_barrier_all(); }\n"
        "void shmem_finalize(void) { pshmem_finalize(); printf(\"%%d\\n\", calls); }\n");
    write_source("app.c", "#include <shmem.h>\nint x;\nint main(void) {\n"
                          "    shmem_init(); shmem_free(shmem_malloc(8)); shmem_p(&x, 1, 0); "
                          "shmem_barrier_all(); shmem_finalize();\n"
                          "    return x != 1;\n}\n");
    assert_string_equal(
        succeeds("weftcc -O2 -DWEFT_SHMEM_NO_INLINE app.c profiler.c -o app && ./app"), "11\n");
    assert_string_equal(succeeds("weftcc -O2 app.c profiler.c -o app && ./app"), "10\n");
}

TEST(every_routine_has_a_declared_profiling_name) {
    succeeds(
        "nm -D --defined-only -j \"$(dirname \"$(which weftrun)\")\"/../lib*/libweft.so | grep -v "
        "'^weft_' >names &&"
        "grep -v ^p names | sed 's/^/p/' | sort >shifted && grep ^p names | sort | cmp - shifted &&"
        "(echo '#include <pshmem.h>'; echo 'void *all[] = {'; sed 's/$/,/' names; echo '};') "
        ">all.c && weftcc -fsyntax-only all.c");
    assert_true(strtol(succeeds("wc -l <shifted"), NULL, 10) > 1700);
}

TEST(a_library_can_use_shmem_when_linked_or_loaded) {
    write_source(
        "part.c",
        "#include <shmem.h>\nint part(long *variable) {\n"
        "    shmem_init();\n    long *sum = shmem_calloc(1, 8);\n    shmem_atomic_inc(sum, 0);\n   "
        " shmem_barrier_all();\n"
        "    int outcome = (int)shmem_g(sum, 0) * 10 + shmem_addr_accessible(variable, 0);\n"
        "    shmem_finalize();\n    return outcome;\n}\n");
    write_source("linked.c",
                 "long x;\nint part(long *);\nint main(void) { return part(&x) != 21; }\n");
    write_source("loaded.c", "#include <dlfcn.h>\nlong x;\nint main(void) {\n"
                             "    int (*part)(long *) = dlsym(dlopen(\"./part.so\", RTLD_NOW | "
                             "RTLD_GLOBAL), \"part\");\n"
                             "    return part(&x) != 20;\n}\n");
    succeeds("weftcc -O2 -shared -fPIC part.c -o part.so && $WEFT_CC linked.c ./part.so -o linked "
             "&& $WEFT_CC loaded.c -o loaded &&"
             "weftrun -n 2 ./linked && weftrun -n 2 ./loaded");
    assert_contains(fails("weftrun -n 2 sh -c '[ $WEFT_PE = 0 ] && exec ./linked; exec ./loaded'"),
                    "runs a different program");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(every_dialect_and_kind_of_executable_has_symmetric_variables),
        CASE(generic_names_check_their_types_and_ignore_a_programs_macros),
        CASE(small_operations_call_nothing),
        CASE(a_profiler_intercepts_routines),
        CASE(every_routine_has_a_declared_profiling_name),
        CASE(a_library_can_use_shmem_when_linked_or_loaded)};
    return cmocka_run_group_tests(tests, open_workshop, close_workshop);
}
