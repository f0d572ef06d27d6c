/* weftcc in the place of cc: under build systems and wrappers, and with the options they use. */
#include "workshop.h"

#include <stdio.h>

static const char answer[] = "90 10\n";

/* Two kernels of one name. That in total.c calls scale.c, which needs the project's options. */
static int write_project(void **state) {
    if (open_workshop(state)) return -1;
    if (!WITH_GPU) setenv("WEFT_TARGETS", "none", 1); /* or else each link would warn */
    succeeds("mkdir 'my headers'");
    write_source("my headers/factor.h", "#define FACTOR (BASE + 1)\n");
    write_source("scale.c", "#include <factor.h>\n"
                            "double scale(double x) { return FACTOR * x; }\n");
    write_source("total.c",
                 "#include <weft.h>\n"
                 "double scale(double);\n"
                 "WEFT_REDUCE(add, (i), (weft_sum_f64, sum)) { *sum += scale((double)i); }\n"
                 "double total(void) {\n"
                 "    double sum = 0;\n"
                 "    weft_reduce(weft_par, weft_range(10), add, &sum);\n"
                 "    return sum;\n"
                 "}\n");
    write_source("main.c", "#include <stdio.h>\n#include <weft.h>\n"
                           "double total(void);\n"
                           "WEFT_REDUCE(add, (i), (weft_sum_i32, sum)) { *sum += 1; }\n"
                           "int main(void) {\n"
                           "    int32_t count = 0;\n"
                           "    weft_reduce(weft_par, weft_range(10), add, &count);\n"
                           "    return printf(\"%%g %%d\\n\", total(), count) < 0;\n"
                           "}\n");
    write_source("plain.c", "int main(void) { return 0; }\n");
    succeeds("weftcc -fPIC -I'my headers' -DBASE=1 -c main.c total.c scale.c");
    return 0;
}

#define OPTIONS " -I'my headers' -DBASE=1 "
#define SOURCES " main.c total.c scale.c "
#define OBJECTS " main.o total.o scale.o "

/* `command` must make the project's program as "app", and say nothing. */
static void assert_builds(const char *command) {
    remove("app");
    assert_string_equal(succeeds(command), "");
    assert_runs_with_gpu_code("./app", answer);
}

static void require_program(const char *name) {
    if (shell("command -v %s", name)->status) skip();
}

TEST(make_builds_in_parallel_and_follows_headers) {
    require_program("make");
    succeeds("mkdir made && cp -r 'my headers'" SOURCES "made");
    write_source("made/Makefile", "CPPFLAGS = -MMD -MP" OPTIONS "\n"
                                  "main: main.o libtotal.a\n"
                                  "libtotal.a: total.o scale.o\n"
                                  "\t$(AR) rcs $@ $^\n"
                                  "-include *.d\n");
    succeeds("CC=weftcc make -C made -j4 && make -C made --question");
    assert_runs_with_gpu_code("made/main", answer);
    write_source("made/my headers/factor.h", "#define FACTOR 4\n");
    succeeds("CC=weftcc make -C made --what-if='my headers/factor.h'");
    assert_runs_with_gpu_code("made/main", "180 10\n");
}

TEST(cmake_probes_and_builds) {
    require_program("ninja");
    write_source("CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\n"
                                   "project(demo C)\n"
                                   "include(CheckSymbolExists)\n"
                                   "check_symbol_exists(weft_fence weft.h HAVE_WEFT)\n"
                                   "check_symbol_exists(cos math.h HAVE_COS_WITHOUT_LIBM)\n"
                                   "set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)\n"
                                   "set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)\n"
                                   "add_library(total SHARED total.c scale.c)\n"
                                   "target_include_directories(total PRIVATE \"my headers\")\n"
                                   "target_compile_definitions(total PRIVATE BASE=1)\n"
                                   "add_executable(app main.c)\n"
                                   "target_precompile_headers(app PRIVATE <weft.h>)\n"
                                   "target_compile_options(app PRIVATE -Werror)\n"
                                   "target_link_libraries(app total)\n");
    const char *log = succeeds("CC=weftcc '" CMAKE "' -B cmake -G Ninja");
    assert_contains(log, "compiler ABI info - done");
    assert_contains(log, "weft_fence - found");
    assert_contains(log, "cos - not found");
    assert_contains(succeeds("ninja -C cmake && ninja -C cmake"), "no work to do");
    assert_runs_with_gpu_code("cmake/app", answer);
}

TEST(meson_probes_and_builds) {
    require_program("meson");
    write_source("meson.build",
                 "project('demo', 'c', default_options: ['werror=true', 'b_lto=true'])\n"
                 "cc = meson.get_compiler('c')\n"
                 "assert(cc.has_function('weft_fence', prefix: '#include <weft.h>'))\n"
                 "assert(cc.sizeof('double') == 8)\n"
                 "assert(not cc.has_argument('-fno-such-option'))\n"
                 "total = static_library('total', 'total.c', 'scale.c', c_args: '-DBASE=1',\n"
                 "                       include_directories: 'my headers')\n"
                 "executable('app', 'main.c', link_with: total)\n");
    succeeds("CC=weftcc meson setup meson && ninja -C meson");
    assert_runs_with_gpu_code("meson/app", answer);
}

TEST(autotools_probe_and_build_with_libtool) {
    require_program("autoreconf");
    require_program("libtoolize");
    succeeds("mkdir auto && cp 'my headers/factor.h'" SOURCES "auto");
    write_source("auto/configure.ac", "AC_INIT([demo], [1])\n"
                                      "AM_INIT_AUTOMAKE([foreign])\n"
                                      "LT_INIT([disable-static])\n"
                                      "AC_CHECK_FUNCS([weft_fence weft_absent])\n"
                                      "AC_SEARCH_LIBS([cos], [m])\n"
                                      "AC_CONFIG_FILES([Makefile])\n"
                                      "AC_OUTPUT\n");
    write_source("auto/Makefile.am", "AM_CPPFLAGS = -DBASE=1\n"
                                     "lib_LTLIBRARIES = libtotal.la\n"
                                     "libtotal_la_SOURCES = total.c scale.c\n"
                                     "libtotal_la_LDFLAGS = -export-symbols-regex total\n"
                                     "bin_PROGRAMS = app\n"
                                     "app_SOURCES = main.c\n"
                                     "app_LDADD = libtotal.la\n");
    const char *log = succeeds("cd auto && autoreconf -i && ./configure CC=weftcc && make -s -j2");
    assert_contains(log, "weft_fence... yes");
    assert_contains(log, "weft_absent... no");
    assert_contains(log, "containing cos... -lm");
    assert_runs_with_gpu_code("LD_LIBRARY_PATH=auto/.libs auto/.libs/app", answer);
}

TEST(a_wrappers_options_reach_the_device_pass) {
    write_source("wrapper", "#!/bin/sh\nexec " HOST_CC " -DBASE=1 \"$@\" -I'my headers'\n");
    assert_builds("chmod +x wrapper && WEFT_CC=./wrapper weftcc main.o total.o scale.c -o app");

    /* The user's options outrank the wrapper's for both compilers. */
    succeeds("mkdir mine && echo '#define FACTOR 2' >mine/factor.h");
    write_source("checked.c", "#include \"scale.c\"\n_Static_assert(FACTOR + BASE == 9, \"\");\n");
    assert_builds(
        "WEFT_CC=./wrapper weftcc -Imine -UBASE -DBASE=7 main.o total.o checked.c -o app");
}

TEST(mpicc_may_be_the_host_compiler) {
    require_program("mpicc");
    write_source("ranks.c", "#include <mpi.h>\n"
                            "double scale(double x) { return (2 + MPI_SUCCESS) * x; }\n"
                            "int is_started(int *flag) { return MPI_Initialized(flag); }\n");
    assert_builds("WEFT_CC=mpicc weftcc main.o total.o ranks.c -o app");
}

TEST(ccache_keeps_the_gpu_code) {
    require_program("ccache");
    assert_builds("export CCACHE_DIR=cache && ccache weftcc -c total.c -o first.o && "
                  "ccache weftcc -c total.c -o again.o && weftcc main.o again.o scale.o -o app");
    assert_contains(succeeds("CCACHE_DIR=cache ccache --print-stats"), "direct_cache_hit\t1\n");
}

TEST(a_cxx_compiler_may_link) {
    require_program("c++");
    write_source("scope.cpp", "#include <string>\nstd::string name(\"demo\");\n");
    assert_builds("weftcc --weft-cc c++ scope.cpp" OBJECTS "-o app");
}

TEST(openmp_types_are_the_host_compilers) {
    write_source("locked.c",
                 "#include <omp.h>\n"
                 "double scale(double x) { return x * 2 * sizeof(omp_lock_t) / SIZE; }\n"
                 "_Static_assert(sizeof(omp_lock_t) == SIZE, \"\");\n");
    write_source("size.c", "#include <omp.h>\n#include <stdio.h>\n"
                           "int main(void) { printf(\"%%zu\", sizeof(omp_lock_t)); }\n");
    assert_builds("$WEFT_CC size.c -o size && mkdir lib && LIBRARY_PATH=\"$PWD/lib\" "
                  "weftcc -fopenmp -DSIZE=$(./size) main.o total.o locked.c -o app");
}

TEST(distributions_and_developers_options_work) {
    static const char *const options[] = {
        "-O0 -g3 -fexec-charset=UTF-8", "-O3 -ffast-math -fopenmp -flto",
        "-O1 -g -fsanitize=address,undefined",
        /* Debian */
        "-g -O2 \"-ffile-prefix-map=$PWD=.\" -fstack-protector-strong -Wformat "
        "-Werror=format-security -Wdate-time -D_FORTIFY_SOURCE=2 -Wl,-z,relro -Wl,-z,now",
        /* Fedora */
        "-O2 -flto=auto -ffat-lto-objects -fexceptions -g -grecord-gcc-switches -pipe -Wall "
        "-Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3 -Wp,-D_GLIBCXX_ASSERTIONS -fPIE -pie "
        "-fasynchronous-unwind-tables -fstack-clash-protection -fno-omit-frame-pointer "
        "-Wl,--as-needed -Wl,-z,pack-relative-relocs -Wl,--build-id=sha1"};
    for (int k = 0; k < COUNT_OF(options); k++) {
        char command[1024];
        /* gcc's -flto=auto needs a TMPDIR without spaces. */
        snprintf(command, sizeof command,
                 "TMPDIR=scratch weftcc %s" OPTIONS "main.o total.c scale.c -o app", options[k]);
        assert_builds(command);
    }
}

TEST(other_linkers_keep_the_kernels) {
    require_program("ld.gold");
    assert_builds("weftcc -fuse-ld=gold -Wl,--gc-sections,-s" OBJECTS "-o app");
    require_program("ld.lld");
    assert_builds("weftcc -fuse-ld=lld -Wl,--gc-sections,-s" OBJECTS "-o app");
}

TEST(dependencies_name_only_files_that_last) {
    assert_contains(succeeds("weftcc -MM" OPTIONS "scale.c"), "scale.o: scale.c my\\ headers/");
    assert_contains(succeeds("weftcc -M total.c"), "/weft.h");
    assert_builds("weftcc -MMD" OPTIONS "main.o total.o scale.c -o app");
    assert_contains(succeeds("cat app.d"), "app: scale.c my\\ headers/factor.h");

    const char *rule = succeeds("weftcc -Wl,--dependency-file=link.d" OBJECTS "-o app; cat link.d");
    assert_contains(rule, "total.o");
    assert_null(strstr(rule, "scratch"));
}

TEST(assembly_carries_the_gpu_code) {
    assert_builds("weftcc -S total.c && weftcc -S" OPTIONS "scale.c -o - | "
                  "weftcc main.o total.s -x assembler - -o app");
}

TEST(any_file_may_be_named_as_c) {
    assert_builds("cp total.c 'total code' && weftcc" OPTIONS "-xc 'total code' - -x none main.o "
                  "-o app <scale.c");
}

TEST(response_files_nest_and_may_be_huge) {
    write_source("inner options", "\"-Imy headers\" -DBASE=1\n");
    write_source("outer", "@inner\\ options main.o total.o scale.c -o app\n");
    /* Too much for one command, so weftcc must pass it on in a file as well. */
    assert_builds("printf -- '-Wl,-O1 %.0s' $(seq 20000) >>outer && weftcc @outer");
    assert_contains(fails("echo @loop >loop && weftcc @loop"), "does one name itself?");
}

TEST(preprocessed_files_build_unless_a_kernel_needs_them) {
    write_source("extra.c", "#include <weft.h>\nWEFT_HOST_FOR(idle, (i)) {}\n");
    succeeds("for f in extra total scale; do weftcc -E" OPTIONS "$f.c -o $f.i || exit; done");
    assert_builds("weftcc -w extra.i" OBJECTS "-o app");
    if (!WITH_GPU) return;
    assert_contains(fails("weftcc -c total.i -o refused.o"), "total.i is already preprocessed");
    assert_contains(fails("weftcc main.o total.o scale.i"), "scale.i is already preprocessed");
}

TEST(a_file_that_clang_rejects_builds_unless_a_kernel_needs_it) {
    write_source("odd.c", "#ifdef WEFT_DEVICE_PASS\n#error too odd\n#endif\n"
                          "double NAME(double x) { return x; }\n");
    assert_builds("weftcc -DNAME=unused odd.c" OBJECTS "-o app");
    if (WITH_GPU) assert_contains(fails("weftcc -DNAME=scale odd.c main.o total.o"), "too odd");
}

TEST(a_program_without_weft_may_load_and_unload_kernels) {
    write_source("loader.c", "#include <dlfcn.h>\n#include <stdio.h>\n"
                             "int main(void) {\n"
                             "    for (int round = 0; round < 2; round++) {\n"
                             "        void *plugin = dlopen(\"./my plugin.so\", RTLD_NOW);\n"
                             "        double (*total)(void) = dlsym(plugin, \"total\");\n"
                             "        printf(\"%%g \", total());\n"
                             "        dlclose(plugin);\n"
                             "        if (dlopen(\"./my plugin.so\", RTLD_NOW | RTLD_NOLOAD))\n"
                             "            return 1;\n"
                             "    }\n"
                             "}\n");
    succeeds("weftcc -shared -Wl,-z,defs total.o scale.o -o 'my plugin.so' && "
             "$WEFT_CC loader.c -ldl -o loader");
    assert_runs_with_gpu_code("./loader", "90 90 ");
}

TEST(a_program_without_weft_gains_nothing) {
    succeeds("weftcc -O2 plain.c -o ours && $WEFT_CC -O2 plain.c -o theirs && ./ours");
    assert_string_equal(succeeds("readelf -dS ours | sed -n '/weft/p; /PATH/p'"), "");
    succeeds("weftcc -static plain.c -o ours && ./ours");
}

TEST(only_a_debug_build_records_its_folder) {
    succeeds("for d in here there; do mkdir $d && cp total.c $d && "
             "(cd $d && weftcc -c total.c -o plain.o && "
             "weftcc -g \"-ffile-prefix-map=$PWD=.\" -c total.c -o mapped.o) || exit; done");
    succeeds("cmp here/plain.o there/plain.o && cmp here/mapped.o there/mapped.o");
    if (!WITH_GPU) return;
    succeeds("for d in here there; do (cd $d && weftcc -g -c total.c && "
             "objcopy --dump-section .weft.bitcode=unit total.o) || exit; done");
    assert_contains(fails("cmp here/unit there/unit"), "differ");
}

/* Such an object would look up to date, yet lack its bitcode. */
TEST(an_interrupted_compilation_leaves_no_object) {
    if (!WITH_GPU) skip();
    write_source("stopper", HOST_CC " \"$@\"\n"
                                    "if [ -f stopped.o ]; then kill -TERM $PPID; fi\n");
    fails("WEFT_CC='sh stopper' weftcc -c plain.c -o stopped.o");
    succeeds("test ! -e stopped.o");
}

TEST(a_wrapper_that_leads_back_to_weftcc_is_refused) {
    write_source("circle", "exec weftcc \"$@\"\n");
    assert_contains(fails("WEFT_CC='sh circle' weftcc plain.c"), "cannot be weftcc itself");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(make_builds_in_parallel_and_follows_headers),
        CASE(cmake_probes_and_builds),
        CASE(meson_probes_and_builds),
        CASE(autotools_probe_and_build_with_libtool),
        CASE(a_wrappers_options_reach_the_device_pass),
        CASE(mpicc_may_be_the_host_compiler),
        CASE(ccache_keeps_the_gpu_code),
        CASE(a_cxx_compiler_may_link),
        CASE(openmp_types_are_the_host_compilers),
        CASE(distributions_and_developers_options_work),
        CASE(other_linkers_keep_the_kernels),
        CASE(dependencies_name_only_files_that_last),
        CASE(assembly_carries_the_gpu_code),
        CASE(any_file_may_be_named_as_c),
        CASE(response_files_nest_and_may_be_huge),
        CASE(preprocessed_files_build_unless_a_kernel_needs_them),
        CASE(a_file_that_clang_rejects_builds_unless_a_kernel_needs_it),
        CASE(a_program_without_weft_may_load_and_unload_kernels),
        CASE(a_program_without_weft_gains_nothing),
        CASE(only_a_debug_build_records_its_folder),
        CASE(an_interrupted_compilation_leaves_no_object),
        CASE(a_wrapper_that_leads_back_to_weftcc_is_refused),
    };
    return cmocka_run_group_tests(tests, write_project, close_workshop);
}
