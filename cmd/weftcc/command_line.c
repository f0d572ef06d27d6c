#include "weftcc/command_line.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_RESPONSE_FILE = 32 };

static const char takes_a_value[] =
    "-o -x -D -U -I -L -l -B -T -u -z -e -A -MF -MT -MQ -MJ -include -imacros -isystem -iquote "
    "-idirafter "
    "-iprefix -iwithprefix -iwithprefixbefore -isysroot --sysroot --include --imacros "
    "--define-macro --undefine-macro --include-directory -Xlinker -Xassembler "
    "-Xpreprocessor "
    "-Xclang -mllvm -target --param -aux-info -dumpbase -dumpbase-ext -dumpdir";

static const char stops_before_an_object[] = "-E -S -M -MM -fsyntax-only -###";

/* The compiler puts what these write beside the object, so it cannot go in a temporary folder. */
static const char writes_side_files[] =
    "--coverage -ftest-coverage -fprofile-arcs -fprofile-generate* -fprofile-use* -gsplit-dwarf "
    "-fstack-usage -save-temps*";

static const char only_for_linking[] =
    "-r -l* -L* -Wl,* -Xlinker -T* -u -z -e -s -shared* -static* -rdynamic -pie -no-pie -nostdlib "
    "-nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=*";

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
    "-fcx-fortran-rules -ffile-prefix-map=* -fmacro-prefix-map=* -march=* -mavx -mavx2 -mavx512* "
    "-msse -msse2 -msse3 -msse4* -mssse3 -mfma -mbmi* -mcx16 -mf16c -maes -mpclmul -mpopcnt "
    "-mlzcnt -mrdrnd -mrdseed -msha -madx -mms-bitfields";

/* Options with which only the host's compiler would give the source another meaning. */
static const char unknown_to_the_device_pass[] =
    "-fsingle-precision-constant -funsigned-bitfields -fno-signed-bitfields -fsso-struct=* "
    "-fexec-charset=* -mlong-double-* -m32 -mx32";

words split_words(const char *text) {
    words list = {NULL, 0};
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (!*text) return list;
        bytes word = {NULL, 0};
        append(&word, "", 0);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1]) append(&word, ++text, 1);
            else if (*text == quote) quote = 0;
            else if (!quote && (*text == '"' || *text == '\'')) quote = *text;
            else append(&word, text, 1);
        }
        add(&list, word.data);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): response files nest
static void expand_response_files(words arguments, int depth, words *expanded) {
    if (depth > DEEPEST_RESPONSE_FILE) die("response files nest too deeply; does one name itself?");
    for (size_t k = 0; k < arguments.count; k++) {
        const char *word = arguments.item[k];
        if (word[0] != '@' || access(word + 1, R_OK) != 0) add(expanded, word);
        else expand_response_files(split_words(read_file(word + 1).data), depth + 1, expanded);
    }
}

static void take_input(command_line *line, const char *path, const char *language) {
    const char *suffix = strrchr(path, '.');
    const bool is_c = language ? !strcmp(language, "c") : suffix && !strcmp(suffix, ".c");
    /* A C file reaches the link as an object, so only other languages keep their -x there. */
    const bool keeps_language = language && !is_c;
    if (keeps_language) add_all(&line->link, WORDS("-x", language));
    line->inputs = resize(line->inputs, line->input_count + 1, sizeof *line->inputs);
    line->inputs[line->input_count++] = (input){path, language, is_c, line->link.count};
    add(&line->link, path);
    if (keeps_language) add_all(&line->link, WORDS("-x", "none"));
    if (language ? strstr(language, "-header") != NULL : suffix && !strcmp(suffix, ".h"))
        line->goal = PASS_THROUGH;
}

/* Returns the option that starts at `k`: one word, or two if it takes a value. */
static words option_at(words all, size_t k) {
    const size_t count = is_listed(all.item[k], takes_a_value) ? 2 : 1;
    if (k + count > all.count) die("%s needs a value after it", all.item[k]);
    return (words){&all.item[k], count};
}

static void note_meaning(command_line *line, words option) {
    const char *name = option.item[0];
    if (is_listed(name, changes_meaning)) add_all(&line->device, option);
    if (is_listed(name, unknown_to_the_device_pass)) line->host_only_option = name;
    if (starts_with(name, "-O")) line->is_fast = !strcmp(name, "-Ofast");
    if (!strcmp(name, "-Xpreprocessor")) add(&line->preprocessor, option.item[1]);
    for (char *rest = starts_with(name, "-Wp,") ? text_of("%s", name + 4) : NULL; rest;)
        add(&line->preprocessor, strsep(&rest, ","));
}

static void note_meanings(command_line *line, words options) {
    for (size_t k = 0; k < options.count; k += option_at(options, k).count)
        note_meaning(line, option_at(options, k));
}

/* The options in WEFT_CC come first, and those for the preprocessor last. */
static void choose_device_options(command_line *line) {
    note_meanings(line, (words){line->compiler.item + 1, line->compiler.count - 1});
    note_meanings(line, line->compile);
    note_meanings(line, line->preprocessor);
    /* -Ofast counts only as the last level, and any explicit option overrides it. */
    words options = {NULL, 0};
    if (line->is_fast) add(&options, "-ffast-math");
    add_all(&options, line->device);
    line->device = options;
}

static void take_option(command_line *line, words option) {
    const char *name = option.item[0];
    if (is_listed(name, stops_before_an_object)) line->goal = PASS_THROUGH;
    line->wants_dependencies |= is_listed(name, "-MD -MMD");
    line->names_dependency_file |= starts_with(name, "-MF");
    line->has_side_files |= is_listed(name, writes_side_files);
    line->is_partial |= !strcmp(name, "-r");
    line->is_static |= is_listed(name, "-static -static-pie");
    add_all(&line->link, option);
    if (!is_listed(name, only_for_linking)) add_all(&line->compile, option);
}

/* Returns how many words it took. */
static size_t take_own_option(command_line *line, const char *const *word) {
    if (starts_with(*word, "--weft-targets=")) line->targets = strchr(*word, '=') + 1;
    else if (!strcmp(*word, "--weft-verbose")) line->verbose = true;
    else if (!strcmp(*word, "--weft-runtime")) line->is_runtime = true;
    else if (!strcmp(*word, "--weft-help")) line->wants_help = true;
    else if (!strcmp(*word, "--weft-cc") && word[1])
        line->compiler = (words){(const char **)&word[1], 1};
    else die("%s is unknown or lacks its value; see weftcc --weft-help", *word);
    return strcmp(*word, "--weft-cc") ? 1 : 2;
}

command_line parse_command_line(words arguments) {
    command_line line = {.goal = LINK, .targets = getenv("WEFT_TARGETS")};
    const char *compiler = getenv("WEFT_CC"), *language = NULL;
    line.compiler = split_words(compiler ? compiler : "");
    if (!line.compiler.count) add(&line.compiler, "cc");
    words all = {NULL, 0};
    expand_response_files(arguments, 0, &all);

    for (size_t k = 0, taken; k < all.count; k += taken) {
        const char *word = all.item[k];
        if (starts_with(word, "--weft-")) {
            taken = take_own_option(&line, &all.item[k]);
            continue;
        }
        const words option = option_at(all, k);
        taken = option.count;
        add_all(&line.original, option);
        if (word[0] != '-' || !word[1]) {
            take_input(&line, word, language);
        } else if (word[1] == 'o') {
            line.output = taken == 2 ? option.item[1] : word + 2;
        } else if (word[1] == 'x') {
            language = taken == 2 ? option.item[1] : word + 2;
            if (!strcmp(language, "none")) language = NULL;
        } else if (!strcmp(word, "-c")) {
            if (line.goal == LINK) line.goal = COMPILE;
        } else {
            take_option(&line, option);
        }
    }
    if (!line.input_count) line.goal = PASS_THROUGH;
    choose_device_options(&line);
    return line;
}
