#include "weftcc/device_options.h"
#include "weftcc/host_compiler.h"
#include "weftcc/options.h"

#include <string.h>

static const char changes_meaning[] =
    "-D* -U* -I* -include* --include* -imacros* --imacros* --define-macro* --undefine-macro* "
    "-isystem* -iquote* -idirafter* -iprefix* -iwithprefix* -isysroot* --sysroot* -nostdinc "
    "-std=* --std=* -ansi -trigraphs -pthread -fopenmp -fopenmp=* -fno-openmp -fopenmp-simd "
    "-fsigned-char -fno-signed-char -funsigned-char -fno-unsigned-char -fshort-enums "
    "-fno-short-enums -fshort-wchar -fpack-struct* -fms-extensions -fwrapv -fno-wrapv "
    "-fno-strict-overflow -fstrict-aliasing -fno-strict-aliasing -fno-delete-null-pointer-checks "
    "-fgnu89-inline -fno-gnu89-inline -fcommon -fno-common -ffast-math -fno-fast-math "
    "-ffinite-math-only -fno-finite-math-only -funsafe-math-optimizations "
    "-fno-unsafe-math-optimizations -fassociative-math -fno-associative-math -freciprocal-math "
    "-fno-reciprocal-math -fsigned-zeros -fno-signed-zeros -ffp-contract=* -fcx-limited-range "
    "-fcx-fortran-rules -ffile-prefix-map=* -fmacro-prefix-map=* -fdebug-prefix-map=* -march=* "
    "-mavx -mavx2 -mavx512* -msse -msse2 -msse3 -msse4* -mssse3 -mfma -mbmi* -mcx16 -mf16c -maes "
    "-mpclmul -mpopcnt -mlzcnt -mrdrnd -mrdseed -msha -madx -mms-bitfields -mno-avx -mno-avx2 "
    "-mno-avx512f -mno-fma";

/* Options with which only the host's compiler would give the source another meaning. */
static const char unknown_to_the_device_pass[] =
    "-fsingle-precision-constant -funsigned-bitfields -fno-signed-bitfields -fsso-struct=* "
    "-fexec-charset=* -mlong-double-* -m32 -mx32";
static const char restates_a_default[] = "-fexec-charset=UTF-8 -fexec-charset=utf-8";

static const char asks_for_debugging[] = "-g -g1 -g2 -g3 -ggdb* -glldb -gdwarf -gdwarf-* "
                                         "-gline-tables-only -gline-directives-only -gmlt";

typedef struct {
    device_options chosen;
    words debug_folder; /* the option that names it */
    bool is_fast, is_iso, is_debugging;
} choice;

/* The header of any spelling of -include, or else NULL. */
static const char *forced_header(words option) {
    const char *name = *option.item;
    if (is_listed(name, "-include --include")) return option.item[1];
    if (starts_with(name, "--include=")) return name + strlen("--include=");
    return starts_with(name, "-include") ? name + strlen("-include") : NULL;
}

/* A precompiled header holds the host's view, and clang's driver would look for one by itself. */
static void pass_on(words *options, words option) {
    if (!strcmp(*option.item, "-include-pch")) return;
    const char *header = forced_header(option);
    if (header) add_all(options, WORDS("-Xpreprocessor", "-include", "-Xpreprocessor", header));
    else add_all(options, option);
}

static void consider(choice *c, words options) {
    while (options.count) {
        const words option = take_option(&options);
        const char *name = *option.item;
        if (is_listed(name, changes_meaning)) pass_on(&c->chosen.options, option);
        if (is_listed(name, unknown_to_the_device_pass) && !is_listed(name, restates_a_default))
            c->chosen.host_only = name;
        if (starts_with(name, "-O")) c->is_fast = !strcmp(name, "-Ofast");
        if (is_listed(name, "-std=* --std=* -ansi")) c->is_iso = !strstr(name, "=gnu");
        if (is_listed(name, asks_for_debugging)) c->is_debugging = true;
        if (is_listed(name, "-g0 -ggdb0")) c->is_debugging = false;
        if (is_listed(name, "-fdebug-compilation-dir* -ffile-compilation-dir=*"))
            c->debug_folder = option;
    }
}

device_options choose_device_options(const build *b) {
    /* The options in WEFT_CC are taken as written, and so are left out of the question. */
    const implied_options implied =
        ask_host_compiler(b, without_options(b->line.compiler, changes_meaning));
    words given = {NULL, 0};
    add_all(&given, b->line.compiler);
    add_all(&given, b->line.options);

    choice c = {.is_fast = false};
    consider(&c, implied.before);
    consider(&c, given);
    consider(&c, WORDS(weft_include_option(b)));
    consider(&c, implied.after);
    consider(&c, forwarded_words(given, "-Wp,", "-Xpreprocessor -Xclang"));

    /* -Ofast counts only as the last level, and any explicit option overrides it. */
    words options = {NULL, 0};
    /* gcc and nvcc fuse a product and a sum across statements, except in gcc's ISO modes. */
    if (!c.is_iso) add(&options, "-ffp-contract=fast");
    if (c.is_fast) add(&options, "-ffast-math");
    add_all(&options, c.chosen.options);
    /* Only a debugger needs the folder, which would make the object depend on where it is built. */
    add_all(&options, c.is_debugging ? c.debug_folder : WORDS("-fdebug-compilation-dir=."));
    return (device_options){options, c.chosen.host_only};
}
