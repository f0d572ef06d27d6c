#include "weftcc/command_line.h"
#include "weftcc/options.h"
#include "weftcc/path.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEEPEST_RESPONSE_FILE = 32 };

static const char makes_no_machine_code[] =
    "-E --preprocess -M -MM -fsyntax-only -emit-llvm -emit-ast --analyze -### --version --help* "
    "--target-help -dumpversion -dumpfullversion -dumpmachine -dumpspecs -print-* --print-*";

// NOLINTNEXTLINE(misc-no-recursion): response files nest
static void expand_response_files(words arguments, int depth, words *expanded) {
    if (depth > DEEPEST_RESPONSE_FILE) die("response files nest too deeply; does one name itself?");
    for (size_t k = 0; k < arguments.count; k++) {
        const char *word = arguments.item[k];
        if (word[0] != '@' || access(word + 1, R_OK) != 0) add(expanded, word);
        else expand_response_files(split_words(read_file(word + 1).data), depth + 1, expanded);
    }
}

static input_kind kind_of(const char *path, const char *language) {
    const char *name = language ? language : suffix_of(path);
    if (is_listed(name, ".c c")) return C_SOURCE;
    if (is_listed(name, ".i cpp-output")) return PREPROCESSED_C;
    if (is_listed(name, ".h .hh .hpp .hxx c-header c++-header")) return HEADER;
    if (language || is_listed(name, ".s .S .sx .cc .cpp .cxx .C .ii")) return OTHER_SOURCE;
    return LINKER_INPUT;
}

size_t count_inputs(const command_line *line, input_kind kind) {
    size_t count = 0;
    EACH_INPUT(file, line) count += file->kind == kind;
    return count;
}

static void add_input(command_line *line, const char *path, const char *language) {
    line->inputs = resize(line->inputs, line->input_count + 1, sizeof *line->inputs);
    line->inputs[line->input_count++] =
        (input){path, language, kind_of(path, language), line->link.count};
    add(&line->link, path);
}

/* Of -o NAME, -oNAME, --output NAME, --output=NAME and their like. */
static const char *value_of(words option) {
    if (option.count == 2) return option.item[1];
    return starts_with(*option.item, "--") ? strchr(*option.item, '=') + 1 : *option.item + 2;
}

static void note_own_option(command_line *line, words option) {
    const char *name = *option.item;
    if (starts_with(name, "--weft-targets=")) line->targets = value_of(option);
    else if (!strcmp(name, "--weft-cc")) line->compiler = (words){option.item + 1, 1};
    else if (!strcmp(name, "--weft-verbose")) line->verbose = true;
    else if (!strcmp(name, "--weft-runtime")) line->is_runtime = true;
    else if (!strcmp(name, "--weft-help")) line->wants_help = true;
    else die("%s is unknown or lacks its value; see weftcc --weft-help", name);
}

static goal goal_of(const command_line *line) {
    if (has_option(line->original, makes_no_machine_code)) return PASS_THROUGH;
    const size_t c_files = count_inputs(line, C_SOURCE) + count_inputs(line, PREPROCESSED_C);
    if (has_option(line->original, "-S --assemble")) return c_files ? ASSEMBLY : PASS_THROUGH;
    if (has_option(line->original, "-c --compile")) return c_files ? OBJECTS : PASS_THROUGH;
    if (!line->input_count) /* but all of a program may come from libraries */
        return has_option(line->options, "-l* -Wl,* -Xlinker") ? LINK : PASS_THROUGH;
    return count_inputs(line, HEADER) < line->input_count ? LINK : PASS_THROUGH;
}

command_line parse_command_line(words arguments) {
    command_line line = {.targets = getenv("WEFT_TARGETS")};
    const char *compiler = getenv("WEFT_CC"), *language = NULL;
    line.compiler = split_words(compiler ? compiler : "");
    if (!line.compiler.count) add(&line.compiler, "cc");
    words rest = {NULL, 0};
    expand_response_files(arguments, 0, &rest);

    while (rest.count) {
        const words option = take_option(&rest);
        const char *word = *option.item;
        if (starts_with(word, "--weft-")) {
            note_own_option(&line, option);
            continue;
        }
        add_all(&line.original, option);
        if (word[0] != '-' || !word[1]) {
            add_input(&line, word, language);
        } else if (is_listed(word, "-o* --output --output=*")) {
            line.output = value_of(option);
        } else if (is_listed(word, "-x* --language --language=*")) {
            language = strcmp(value_of(option), "none") ? value_of(option) : NULL;
        } else if (!is_listed(word, "-c --compile -S --assemble")) {
            add_all(&line.options, option);
            add_all(&line.link, option);
        }
    }
    line.goal = goal_of(&line);
    return line;
}
