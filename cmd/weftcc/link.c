/*
 * A trial link shows what the program really has: whether it calls libweft, and which kernels and
 * bitcode. The real link then adds only what is needed, which may be nothing.
 */
#include "weftcc/link.h"
#include "common/unit.h"
#include "weftcc/options.h"
#include "weftcc/path.h"
#include "weftcc/scratch.h"
#include "weftcc/section.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char rules_out_libweft[] = "-static --static -static-pie -m32 -mx32";

static words linker_words(words options) { return forwarded_words(options, "-Wl,", "-Xlinker"); }

static bool has_word(words list, const char *wanted) {
    for (size_t k = 0; k < list.count; k++)
        if (is_listed(list.item[k], wanted)) return true;
    return false;
}

/* Such an object leaves the GPU code to the final link. */
static bool is_partial(words given) {
    return has_option(given, "-r") || has_word(linker_words(given), "-r -i --relocatable");
}

static bool names_libweft(words given) {
    while (given.count) {
        const words option = take_option(&given);
        if (!strcmp(*option.item, "-lweft")) return true;
        if (!strcmp(*option.item, "-l") && !strcmp(option.item[1], "weft")) return true;
    }
    return false;
}

/* weft-lower reads the symbol table. */
static words without_stripping(words given) {
    static const char strips[] = "-s --strip-all -strip-all";
    words kept = {NULL, 0};
    while (given.count) {
        const words option = take_option(&given), parts = linker_words(option);
        if (!has_word(parts, strips)) {
            if (!is_listed(*option.item, strips)) add_all(&kept, option);
            continue;
        }
        for (size_t k = 0; k < parts.count; k++)
            if (!is_listed(parts.item[k], strips)) add_all(&kept, WORDS("-Xlinker", parts.item[k]));
    }
    return kept;
}

static words libweft_options(const build *b) {
    words options = {NULL, 0};
    if (b->line.is_runtime || has_option(b->line.options, rules_out_libweft)) return options;
    const char *folder = b->tools.library_dir;
    add_all(&options,
            WORDS(text_of("-L%s", folder), "-Xlinker", "-rpath", "-Xlinker", folder,
                  "-Wl,--push-state,--as-needed,-Bdynamic", "-lweft", "-lm", "-Wl,--pop-state"));
    return options;
}

static int run_linker(const build *b, words given, words added, const char *output,
                      const char *log) {
    words arguments = {NULL, 0};
    add_all(&arguments, given);
    add_all(&arguments, added);
    add_all(&arguments, WORDS("-o", output));
    return run_step(b, b->line.compiler, arguments, log);
}

/* Returns whether the linker had nothing to say. */
static bool run_trial(const build *b, words given, const char *trial) {
    const char *log = scratch_file("link.log");
    const int status = run_linker(b, given, libweft_options(b), trial, log);
    const bytes messages = read_file(log);
    if (!status) return !messages.size;
    fputs(messages.data, stderr);
    if (has_option(given, rules_out_libweft) &&
        (strstr(messages.data, "weft_") || names_libweft(given)))
        die("Weft is a 64-bit shared library and loads the GPU's driver, so a program that uses "
            "it cannot be linked with -static or -m32");
    exit(status);
}

static words build_gpu_code(const build *b, const char *trial) {
    const char *image = scratch_file("image.o");
    must(run_step(b, lowering_command(&b->tools, trial, image), (words){NULL, 0}, NULL));
    words objects = {NULL, 0};
    if (is_regular_file(image))
        add_all(&objects, WORDS(image, text_of("%s/attach.o", b->tools.private_dir)));
    return objects;
}

static void link_whole(const build *b, words given, const char *output) {
    /* Without GPU code to add, the trial is likely to be the result. Elsewhere it keeps the name,
     * so that the real link overwrites any file named after it, as by -Map=FOLDER. */
    const bool for_gpu = b->tools.targets.count;
    const bool is_in_place = !for_gpu && !starts_with(output, "/dev/");
    const char *trial = is_in_place ? output : scratch_file(base_name(output));
    if (is_in_place) set_unfinished(output);
    const bool was_silent = run_trial(b, for_gpu ? without_stripping(given) : given, trial);

    const bool has_kernels = has_section(trial, WEFT_KERNEL_SECTION);
    const bool uses_weft = has_kernels || needs_library(trial, "libweft.so");
    if (uses_weft && b->tools.why_no_gpu)
        fprintf(stderr,
                "weftcc: building for the CPU only, because %s; --weft-targets=none hides this\n",
                b->tools.why_no_gpu);
    if (is_in_place && uses_weft && was_silent) return;

    words added = for_gpu && has_kernels ? build_gpu_code(b, trial) : (words){NULL, 0};
    if (uses_weft || names_libweft(given)) add_all(&added, libweft_options(b));
    must(run_linker(b, given, added, output, NULL));
}

void link_program(const build *b, words given, const char *output) {
    if (is_partial(given)) {
        must(run_linker(b, given, (words){NULL, 0}, output, NULL));
        return;
    }
    link_whole(b, given, output);
    if (has_section(output, WEFT_UNIT_SECTION)) {
        set_unfinished(output);
        must(run_step(b, WORDS("objcopy"),
                      WORDS("--remove-section", WEFT_UNIT_SECTION, "--", output), NULL));
    }
    set_unfinished(NULL);
}
