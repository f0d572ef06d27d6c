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

static const char strip_aliases[] = "--strip-unneeded-symbol=" WEFT_STATIC_PREFIX "*";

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
    static const char strips[] = "-s --strip-all -strip-all --discard-all";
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

/* The value of the linker's --dependency-file, or NULL. */
static const char *dependency_file(words given) {
    const words parts = linker_words(given);
    const char *path = NULL;
    for (size_t k = 0; k < parts.count; k++) {
        const char *part = parts.item[k];
        if (starts_with(part, "--dependency-file=")) path = strchr(part, '=') + 1;
        else if (!strcmp(part, "--dependency-file")) path = parts.item[k + 1];
    }
    return path;
}

static void replace_in_file(const char *path, const char *old, const char *new) {
    bytes edited = {NULL, 0};
    const char *rest = read_file(path).data;
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old)) {
        append(&edited, rest, (size_t)(found - rest));
        append(&edited, new, strlen(new));
    }
    append(&edited, rest, strlen(rest));
    write_file(path, edited);
}

static void link_with_gpu_code(const build *b, words given, const char *trial, const char *output) {
    const char *image = scratch_file("image.o");
    const words lowering = lowering_command(&b->tools, trial, image);
    must(run_step(b, lowering, (words){NULL, 0}, NULL));
    words added = {NULL, 0};
    if (is_regular_file(image))
        add_all(&added, WORDS(image, text_of("%s/attach.o", b->tools.private_dir)));
    add_all(&added, libweft_options(b));
    must(run_linker(b, given, added, output, NULL));
    /* A program that depended on the image, which is about to go, would never be up to date. */
    const char *dependencies = dependency_file(given);
    if (dependencies && is_regular_file(dependencies))
        replace_in_file(dependencies, image, *lowering.item);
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

    const words library = uses_weft || names_libweft(given) ? libweft_options(b) : (words){NULL, 0};
    if (for_gpu && has_kernels) link_with_gpu_code(b, given, trial, output);
    else must(run_linker(b, given, library, output, NULL));
}

void link_program(const build *b, words given, const char *output) {
    if (is_partial(given)) {
        must(run_linker(b, given, (words){NULL, 0}, output, NULL));
        return;
    }
    link_whole(b, given, output);
    if (has_section(output, WEFT_UNIT_SECTION)) {
        set_unfinished(output);
        must(run_step(
            b, WORDS("objcopy"),
            WORDS("--remove-section", WEFT_UNIT_SECTION, "--wildcard", strip_aliases, "--", output),
            NULL));
    }
    set_unfinished(NULL);
}
