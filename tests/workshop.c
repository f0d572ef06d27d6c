#include "workshop.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = BUILD_DIR "/tests/work shop XXXXXX";

int open_workshop(void **state WEFT_UNUSED) {
    char *path = NULL, scratch[sizeof folder + sizeof "/scratch"];
    if (!mkdtemp(folder) || chdir(folder) ||
        asprintf(&path, BUILD_DIR "/bin:%s", getenv("PATH")) < 0)
        return -1;
    setenv("PATH", path, 1);
    free(path);
    setenv("WEFT_CC", HOST_CC, 1);
    setenv("WEFT_TARGETS", WITH_GPU ? "sim" : "", 1);
    snprintf(scratch, sizeof scratch, "%s/scratch", folder);
    setenv("TMPDIR", scratch, 1);
    return mkdir(scratch, 0700);
}

int close_workshop(void **state WEFT_UNUSED) {
    return chdir("..") || shell("rm -r '%s'", strrchr(folder, '/') + 1)->status;
}

void write_source(const char *name, const char *format, ...) {
    FILE *file = fopen(name, "w");
    if (!file) abort();
    va_list values;
    va_start(values, format);
    vfprintf(file, format, values);
    va_end(values);
    assert_int_equal(fclose(file), 0);
}

static const char *run(const char *command, bool should_succeed) {
    const outcome *result = shell("%s", command);
    if ((result->status == 0) != should_succeed)
        fail_msg("%s\ngave status %d:\n%s", command, result->status, result->text);
    assert_int_equal(rmdir("scratch") | mkdir("scratch", 0700), 0); /* so it was left empty */
    return result->text;
}

const char *succeeds(const char *command) { return run(command, true); }
const char *fails(const char *command) { return run(command, false); }

void assert_runs_with_gpu_code(const char *command, const char *expected) {
    assert_string_equal(succeeds(command), expected);
    if (!WITH_GPU) return;
    char simulated[4096];
    snprintf(simulated, sizeof simulated, "export WEFT_BACKEND=sim; %s", command);
    assert_string_equal(succeeds(simulated), expected);
}
