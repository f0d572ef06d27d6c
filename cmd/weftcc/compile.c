#include "weftcc/compile.h"
#include "common/unit.h"
#include "weftcc/device_pass.h"
#include "weftcc/path.h"
#include "weftcc/scratch.h"
#include "weftcc/statics.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/*
 * WEFT_UNIT must be defined alike for a precompiled header and the files that use it, so it goes
 * through a second macro. That one's name is pasted, since gcc rejects a header that has seen it,
 * and is the error for a kernel in such a header, which has no id.
 */
static const char unit_option[] = "-DWEFT_UNIT=WEFT_##KERNELS_CANNOT_BE_IN_A_PRECOMPILED_HEADER";

static const char *id_option(uint64_t id) {
    return text_of("-DWEFT_KERNELS_CANNOT_BE_IN_A_PRECOMPILED_HEADER=0x%" PRIx64 "U", id);
}

static bool can_be_read_once(const char *path) {
    struct stat file;
    return !strcmp(path, "-") || (!stat(path, &file) && S_ISFIFO(file.st_mode));
}

static void feed_to_stdin(const char *path) {
    if (!freopen(path, "r", stdin)) die("cannot read %s: %s", path, strerror(errno));
}

/* Both compilers need a piped source, so each gets a copy as its standard input. */
static unit run_device_pass_on_pipe(const build *b, input *file) {
    const char *copy = scratch_file("stdin");
    write_file(copy, read_file(strcmp(file->path, "-") ? file->path : "/dev/stdin"));
    file->path = "-";
    feed_to_stdin(copy);
    const unit result = run_device_pass(b, file, copy);
    feed_to_stdin(copy);
    return result;
}

static bool print_section(FILE *file, bytes record) {
    fputs("\t.section " WEFT_UNIT_SECTION ",\"\",%progbits\n\t.quad ", file);
    for (size_t at = 0; at < record.size; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, record.data + at, sizeof word);
        fprintf(file, "0x%" PRIx64 "%c", word, at + sizeof word < record.size ? ',' : '\n');
    }
    return !fflush(file) && !ferror(file);
}

static void add_to_assembly(const char *path, bytes record) {
    if (!strcmp(path, "-")) {
        if (!print_section(stdout, record)) die("cannot write the assembly: %s", strerror(errno));
        return;
    }
    FILE *file = fopen(path, "a");
    if (!file || !print_section(file, record) || fclose(file))
        die("cannot write %s: %s", path, strerror(errno));
}

static void add_to_object(const build *b, const char *path, unit device) {
    if (!is_regular_file(path)) return;
    const char *content = scratch_file("unit");
    write_file(content, device.record);
    words edits = alias_options(path, device.id);
    const bool has_aliases = edits.count;
    add_all(&edits, WORDS("--add-section", text_of(WEFT_UNIT_SECTION "=%s", content), "--", path));
    must(run_step(b, WORDS("objcopy"), edits, NULL));
    if (has_aliases) complete_aliases(path);
}

static int run_host_pass(const build *b, const input *file, words options, const char *output) {
    words arguments = {NULL, 0};
    add_all(&arguments, options);
    if (file->kind != PREPROCESSED_C) add(&arguments, weft_include_option(b));
    if (file->language) add_all(&arguments, WORDS("-x", file->language));
    add_all(&arguments, WORDS(b->line.goal == ASSEMBLY ? "-S" : "-c", file->path));
    if (output) add_all(&arguments, WORDS("-o", output));
    return run_step(b, b->line.compiler, arguments, NULL);
}

int compile(const build *b, const input *file, words options, const char *output) {
    if (!is_c(file) || !b->tools.targets.count) return run_host_pass(b, file, options, output);
    input source = *file;
    const unit device = can_be_read_once(source.path) ? run_device_pass_on_pipe(b, &source)
                                                      : run_device_pass(b, &source, source.path);
    words host = {NULL, 0};
    add_all(&host, options);
    if (file->kind == C_SOURCE) add_all(&host, WORDS(unit_option, id_option(device.id)));
    add(&host, "-fno-lto"); /* a link-time optimiser would drop the added section */

    set_unfinished(output);
    const int status = run_host_pass(b, &source, host, output);
    if (!status && b->line.goal == ASSEMBLY) add_to_assembly(output, device.record);
    else if (!status) add_to_object(b, output, device);
    set_unfinished(NULL);
    return status;
}

int compile_all(const build *b) {
    const command_line *line = &b->line;
    const bool is_assembly = line->goal == ASSEMBLY;
    const size_t sources = line->input_count - count_inputs(line, LINKER_INPUT);
    if (line->output && sources > 1)
        die("-o with %s takes one input file, not %zu", is_assembly ? "-S" : "-c", sources);
    int worst = 0;
    EACH_INPUT(file, line) {
        if (line->output && file->kind == LINKER_INPUT) continue;
        const char *output = line->output;
        if (!output && is_c(file))
            output = with_suffix(base_name(file->path), is_assembly ? ".s" : ".o");
        const int status = compile(b, file, line->options, output);
        if (status > worst) worst = status;
    }
    return worst;
}

int pass_through(const build *b) {
    const command_line *line = &b->line;
    words arguments = {NULL, 0};
    add_all(&arguments, line->original);
    if (line->input_count) add(&arguments, weft_include_option(b));
    const bool has_c = count_inputs(line, C_SOURCE);
    if (b->tools.targets.count && (has_c || count_inputs(line, HEADER))) {
        add(&arguments, unit_option);
        if (has_c) add(&arguments, id_option(1));
    }
    return run_step(b, line->compiler, arguments, NULL);
}
