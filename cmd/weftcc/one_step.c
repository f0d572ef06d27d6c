#include "weftcc/one_step.h"
#include "weftcc/compile.h"
#include "weftcc/link.h"
#include "weftcc/options.h"
#include "weftcc/path.h"
#include "weftcc/scratch.h"

#include <unistd.h>

/* The compiler puts what these write beside the object, so it cannot go in a temporary folder. */
static const char writes_side_files[] =
    "--coverage -coverage -ftest-coverage -fprofile-arcs -fprofile-generate* -fprofile-use* "
    "-gsplit-dwarf* -fstack-usage -fcallgraph-info* -fdump-* -ftime-trace "
    "-fsave-optimization-record* -save-temps* --save-temps*";

static const char only_for_linking[] =
    "-r -l* -L* -Wl,* -Xlinker -T* -u -z -e -s -rpath -shared* --shared -static* --static "
    "-rdynamic -pie -no-pie -nostdlib -nolibc -nostartfiles -nodefaultlibs -fuse-ld=* --ld-path=* "
    "-rtlib=* --rtlib=* -unwindlib=* --unwindlib=* --library-directory*";

/* Side files get gcc's names, OUTPUT-SOURCE.SUFFIX, unless that object exists already. */
static const char *passing_object(const build *b, const input *file) {
    const char *name = with_suffix(base_name(file->path), ""), *output = b->line.output;
    if (!has_option(b->line.options, writes_side_files)) return scratch_file(text_of("%s.o", name));
    if (!output || starts_with(output, "/dev/")) output = "a";
    const char *object = text_of("%s-%s.o", output, name);
    for (int twin = 2; access(object, F_OK) == 0; twin++)
        object = text_of("%s-%s-%d.o", output, name, twin);
    remove_at_exit(object);
    return object;
}

/* Left alone, the compiler would name the dependencies after the passing object. */
static words compiling_options(const build *b, const char *output) {
    words options = without_options(b->line.options, only_for_linking);
    if (!has_option(options, "-MD -MMD")) return options;
    if (!has_option(options, "-MF*")) add_all(&options, WORDS("-MF", with_suffix(output, ".d")));
    if (!has_option(options, "-MT* -MQ*")) add_all(&options, WORDS("-MQ", output));
    return options;
}

void compile_and_link(const build *b) {
    const char *output = b->line.output ? b->line.output : "a.out";
    EACH_INPUT(file, &b->line)
    if (is_same_file(file->path, output))
        die("the output %s is also an input; name another", output);

    const words options = compiling_options(b, output);
    words given = {NULL, 0};
    add_all(&given, b->line.link);
    int worst = 0;
    EACH_INPUT(file, &b->line) {
        if (file->kind == LINKER_INPUT) continue;
        if (file->kind == HEADER) { /* from a Makefile's $^; it adds nothing to the program */
            given.item[file->link_position] = weft_include_option(b);
            continue;
        }
        given.item[file->link_position] = passing_object(b, file);
        const int status = compile(b, file, options, given.item[file->link_position]);
        if (status > worst) worst = status;
    }
    must(worst);
    /* clang would report the options that only compiling used. gcc ignores this one. */
    if (count_inputs(&b->line, LINKER_INPUT) < b->line.input_count)
        add(&given, "-Wno-unused-command-line-argument");
    link_program(b, given, output);
}
