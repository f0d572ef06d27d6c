/*
 * weftcc, a cc that also builds kernels for GPUs.
 *
 * Compiling adds the file's LLVM bitcode to its object. Linking happens twice: the first link
 * gathers the bitcode and kernels that the program really has, weft-lower turns those into an
 * object with the GPU code, and the second link adds that.
 */
#include "common/unit.h"
#include "weftcc/command_line.h"
#include "weftcc/toolchain.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weft/detail/descriptor.h>
#include <weft/version.h>

static const char help[] =
    "weftcc " WEFT_VERSION ": a cc that also builds Weft kernels for GPUs.\n"
    "Usage: weftcc [cc's options and files]\n"
    "  --weft-targets=LIST  compute_70 (portable), sm_90, gfx942, sim, ... or none.\n"
    "                       Default: $WEFT_TARGETS, or the GPUs of every toolkit found\n"
    "  --weft-cc PROGRAM    the host compiler. Default: $WEFT_CC, or cc\n"
    "  --weft-verbose       print each command that is run\n"
    "  --weft-help          print this\n";

static command_line line;
static toolchain tools;
static char *scratch_dir;
static volatile sig_atomic_t interrupted;

static void remove_scratch(void) {
    DIR *dir = opendir(scratch_dir);
    if (!dir) return;
    for (const struct dirent *entry; (entry = readdir(dir));)
        unlink(text_of("%s/%s", scratch_dir, entry->d_name));
    closedir(dir);
    rmdir(scratch_dir);
}

static void note_signal(int number) { interrupted = number; }

static const char *scratch_file(const char *name) {
    static int files;
    if (!scratch_dir) {
        const char *parent = getenv("TMPDIR");
        if (!parent || !*parent) parent = "/tmp";
        scratch_dir = text_of("%s/weftcc-XXXXXX", parent);
        if (!mkdtemp(scratch_dir))
            die("cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
        atexit(remove_scratch);
        signal(SIGINT, note_signal);
        signal(SIGTERM, note_signal);
    }
    return text_of("%s/%d-%s", scratch_dir, files++, name);
}

static int step(words command, const char *log) {
    for (size_t k = 0; line.verbose && k < command.count; k++)
        fprintf(stderr, "%s%c", command.item[k], k + 1 < command.count ? ' ' : '\n');
    const int status = run(command, log);
    if (interrupted) exit(128 + interrupted);
    return status;
}

static void must(words command) {
    const int status = step(command, NULL);
    if (status) exit(status);
}

static words with_options(words program, words options) {
    words command = {NULL, 0};
    add_all(&command, program);
    add_all(&command, options);
    add(&command, text_of("-I%s", tools.include_dir));
    return command;
}

/* An object that lacks its bitcode must not survive to look up to date. Devices are left alone. */
static void edit_sections(const char *path, words edit) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return;
    words command = {NULL, 0};
    add(&command, "objcopy");
    add_all(&command, edit);
    add_all(&command, WORDS("--", path));
    if (step(command, NULL) == 0) return;
    unlink(path);
    exit(EXIT_FAILURE);
}

static uint64_t fnv1a(bytes content) {
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t k = 0; k < content.size; k++)
        hash = (hash ^ (unsigned char)content.data[k]) * 0x100000001b3;
    return hash;
}

/* Writes the unit's record to `record_path`, and returns its id. */
static uint64_t run_device_pass(const char *source, const char *record_path) {
    const char *bitcode = scratch_file("unit.bc"), *log = scratch_file("unit.log");
    words command = with_options(WORDS(tools.clang), line.device);
    /* Unoptimised, since the host's passes would assume the host, but with -O2's metadata. */
    add_all(&command,
            WORDS("-O2", "-Xclang", "-disable-llvm-passes", "-Wno-everything", "-gline-tables-only",
                  "-fdebug-compilation-dir=.", "-fno-discard-value-names", "-fno-math-errno",
                  "-fno-stack-protector", "-U_FORTIFY_SOURCE", "-DWEFT_DEVICE_PASS", "-emit-llvm",
                  "-c", "-x", "c", source, "-o", bitcode));
    if (line.host_only_option) {
        char *reason = text_of("%s is compiled with %s, which GPU code cannot follow\n", source,
                               line.host_only_option);
        write_file(log, (bytes){reason, strlen(reason)});
    }
    const bool compiled = !line.host_only_option && step(command, log) == 0;
    const bytes payload = read_file(compiled ? bitcode : log);
    const weft_unit_header header = {WEFT_ABI, compiled, fnv1a(payload) | 1, payload.size};
    bytes record = {NULL, 0};
    append(&record, &header, sizeof header);
    append(&record, payload.data, payload.size);
    pad_to(&record, 8);
    write_file(record_path, record);
    return header.id;
}

static void compile(const input *file, const char *object, words extra) {
    const bool for_gpu = file->is_c && tools.targets.count;
    const char *source = file->path, *record = NULL;
    words command = with_options(line.compiler, line.compile);
    add_all(&command, extra);
    if (for_gpu) {
        if (!strcmp(source, "-"))
            write_file(source = scratch_file("stdin.c"), read_file("/dev/stdin"));
        record = scratch_file("unit");
        add(&command, text_of("-DWEFT_UNIT=0x%" PRIx64 "U", run_device_pass(source, record)));
        add(&command, "-fno-lto"); /* a link-time optimiser would drop the added section */
    }
    if (file->language) add_all(&command, WORDS("-x", file->language));
    add_all(&command, WORDS("-c", source, "-o", object));
    must(command);
    if (for_gpu)
        edit_sections(object, WORDS("--add-section", text_of(WEFT_UNIT_SECTION "=%s", record)));
}

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char *with_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(base_name(path), '.');
    return text_of("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, suffix);
}

static void compile_all(void) {
    if (line.output && line.input_count > 1)
        die("-o with -c takes one input file, not %zu", line.input_count);
    for (const input *file = line.inputs; file < line.inputs + line.input_count; file++)
        compile(file, line.output ? line.output : with_suffix(base_name(file->path), ".o"),
                (words){NULL, 0});
}

static words link_command(words objects, const char *output) {
    words command = with_options(line.compiler, line.link);
    add_all(&command, objects);
    if (!line.is_runtime && !line.is_partial)
        add_all(&command, WORDS(text_of("-L%s", tools.library_dir), "-Xlinker", "-rpath",
                                "-Xlinker", tools.library_dir, "-Wl,--push-state,--as-needed",
                                "-lweft", "-lm", "-Wl,--pop-state"));
    add_all(&command, WORDS("-o", output));
    return command;
}

/* Returns the objects that hold the program's GPU code: none if it has no kernels. */
static words build_gpu_code(void) {
    const char *trial = scratch_file("trial"), *log = scratch_file("link.log"),
               *image = scratch_file("image.o");
    words trial_link = link_command((words){NULL, 0}, trial);
    for (size_t k = 0; k < trial_link.count; k++) /* weft-lower reads the symbol table */
        if (is_listed(trial_link.item[k], "-s -Wl,-s -Wl,--strip-all") &&
            strcmp(trial_link.item[k - 1], "-Xlinker") != 0)
            trial_link.item[k] = "-Wl,-S";
    const int status = step(trial_link, log);
    if (status) {
        fputs(read_file(log).data, stderr);
        exit(status);
    }
    words objects = {NULL, 0};
    if (access(trial, F_OK) != 0) return objects; /* the linker was only asked for its version */
    must(lowering_command(&tools, trial, image));
    if (access(image, F_OK) == 0)
        add_all(&objects, WORDS(image, text_of("%s/attach.o", tools.private_dir)));
    return objects;
}

static bool is_same_file(const char *one, const char *other) {
    struct stat a, b;
    return !stat(one, &a) && !stat(other, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

/* Where a one-step build puts a file's object. */
static const char *passing_object(const input *file, const char *output) {
    const char *name = with_suffix(base_name(file->path), ".o");
    return line.has_side_files ? text_of("%s-%s", output, name) : scratch_file(name);
}

static void link_all(void) {
    const char *output = line.output ? line.output : "a.out";
    const bool names_dependencies = line.wants_dependencies && !line.names_dependency_file;
    const words dependencies = WORDS("-MF", with_suffix(output, ".d"), "-MQ", output);
    const bool lowers = tools.targets.count && !line.is_partial;
    if (line.is_static)
        die("Weft is a shared library and loads the GPU's driver, so it cannot be linked with "
            "-static");
    for (const input *file = line.inputs; file < line.inputs + line.input_count; file++) {
        if (is_same_file(file->path, output))
            die("the output %s is also an input; name another", output);
        if (!file->is_c) continue;
        line.link.item[file->link_position] = passing_object(file, output);
        compile(file, line.link.item[file->link_position],
                names_dependencies ? dependencies : (words){NULL, 0});
    }
    if (tools.why_no_gpu)
        fprintf(stderr,
                "weftcc: building for the CPU only, because %s; --weft-targets=none hides this\n",
                tools.why_no_gpu);
    must(link_command(lowers ? build_gpu_code() : (words){NULL, 0}, output));
    if (lowers) edit_sections(output, WORDS("--remove-section", WEFT_UNIT_SECTION));
    for (const input *file = line.inputs; file < line.inputs + line.input_count; file++)
        if (file->is_c) unlink(line.link.item[file->link_position]);
}

int main(int argc, const char **argv) {
    line = parse_command_line((words){argv + 1, (size_t)argc - 1});
    if (line.wants_help) return fputs(help, stdout) == EOF;
    /* Build systems set CC=weftcc, and a WEFT_CC that leads back here would never end. */
    if (!strcmp(base_name(line.compiler.item[0]), "weftcc"))
        die("the host compiler cannot be weftcc itself; change WEFT_CC");
    tools = find_toolchain(line.targets);
    if (line.goal == PASS_THROUGH) return step(with_options(line.compiler, line.original), NULL);
    if (line.goal == COMPILE) compile_all();
    else link_all();
    return EXIT_SUCCESS;
}
