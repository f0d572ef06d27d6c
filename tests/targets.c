/* What weftcc puts in the code of GPUs that may not be here to run it. */
#include "workshop.h"

#include <stdio.h>

static int open_with_program(void **state) {
    const int status = open_workshop(state);
    write_source(
        "app.c",
        "#include <weft.h>\n"
        "static double scale = 0.5; WEFT_CAPTURE(scale);\n"
        "static double twice(double x) {\n"
        "    return x / scale;\n"
        "}\n"
        "WEFT_REDUCE(total, (i), (weft_sum_f64, sum), (char, tag)) { *sum += twice(i + tag); }\n"
        "int main(void) { double sum; weft_reduce(weft_par, weft_range(3), total, &sum, 1); return "
        "sum != 12; }\n");
    return status;
}

/* Cuts the nth ELF file or piece of PTX out of a program. The program itself is ELF file 1. */
static void extract(const char *magic, int number) {
    const outcome *cut = shell(
        "tail -c +$((1 + $(LC_ALL=C grep -obUaP '%s' a.out | sed -n '%ds/:.*//p'))) a.out > code",
        magic, number);
    assert_int_equal(cut->status, 0);
}

TEST(amd_code_objects_describe_their_kernels) {
    static const char *const models[][2] = {{"gfx90a", "64"}, {"gfx942", "64"}, {"gfx1100", "32"}};
    if (!WITH_AMD) skip();
    succeeds("weftcc --weft-targets=gfx90a,gfx942,gfx1100 app.c");
    for (int k = 0; k < COUNT_OF(models); k++) {
        char expected[64];
        extract("\\x7fELF", 2 + k);
        const char *notes = succeeds(LLVM_DIR "/llvm-readelf --notes code | tr -s ' '");
        snprintf(expected, sizeof expected, "amdgcn-amd-amdhsa--%s\n", models[k][0]);
        assert_contains(notes, expected);
        snprintf(expected, sizeof expected, ".wavefront_size: %s\n", models[k][1]);
        assert_contains(notes, expected);
        assert_contains(notes, "total$0.kd");
        assert_contains(notes,
                        ".size: 24\n .value_kind: by_value"); /* the tag, then the scale at 16 */
        assert_contains(notes, ".private_segment_fixed_size: 0\n");
        assert_null(strstr(notes, "hostcall"));
    }
    succeeds("WEFT_BACKEND=auto ./a.out");
}

TEST(the_default_nvidia_code_suits_old_and_new_gpus) {
    if (!WITH_CUDA) skip();
    succeeds("WEFT_TARGETS= weftcc app.c");
    extract("\\.version 8", 1);
    assert_contains(succeeds("tr '\\0' '\\n' < code | head -n 2"), ".target sm_70\n");
    succeeds("head -z -n 1 code | tr -d '\\0' > code.ptx && for gpu in $(" CUDA_DIR
             "/bin/nvcc --list-gpu-code); do " CUDA_DIR
             "/bin/ptxas --gpu-name $gpu code.ptx || exit; done");
}

TEST(with_g_the_code_has_the_users_lines) {
    succeeds("weftcc -g -O2 app.c && WEFT_BACKEND=sim ./a.out");
    assert_contains(succeeds(LLVM_DIR "/llvm-dwarfdump --debug-line a.out"), "app.c");
    assert_contains(succeeds("addr2line -f -e a.out $(nm a.out | sed -n 's/ t total$0//p')"),
                    "app.c:6");
    if (!WITH_CUDA) skip();
    succeeds("weftcc -g -O2 --weft-targets=sm_90,compute_70 app.c && grep -qaP '\\.loc\\t\\d+ 4 ' "
             "a.out && ! grep -qa ', debug' a.out");
    extract("\\x7fELF", 2);
    assert_contains(succeeds("readelf --section-headers --wide code"), ".debug_line");
    succeeds("weftcc -O2 --weft-targets=compute_70 app.c && ! grep -qaP '\\.loc\\t' a.out");
}

TEST(a_library_exports_no_alias_of_its_statics) {
    succeeds("weftcc -fPIC -shared app.c -o lib.so && ! nm lib.so | grep weft.static && ! nm -D "
             "lib.so | grep weft.static");
    succeeds("weftcc -O2 -s -fdata-sections -Wl,--gc-sections app.c && WEFT_BACKEND=sim ./a.out");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(amd_code_objects_describe_their_kernels),
        CASE(the_default_nvidia_code_suits_old_and_new_gpus),
        CASE(with_g_the_code_has_the_users_lines),
        CASE(a_library_exports_no_alias_of_its_statics),
    };
    if (!WITH_GPU) skip_suite("this build has no GPU tools");
    return cmocka_run_group_tests(tests, open_with_program, close_workshop);
}
