#include "support.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SKIPPED = 77, MOST_ARRAYS = 256 };

static pthread_mutex_t error_lock = PTHREAD_MUTEX_INITIALIZER;
static weft_status last_status;
static char last_message[4096];
static uint64_t random_state;
static void *arrays[MOST_ARRAYS];
static int array_count;

static void note_error(weft_status status, const char *message) {
    pthread_mutex_lock(&error_lock);
    if (!last_status) snprintf(last_message, sizeof last_message, "%s", message);
    if (!last_status) last_status = status;
    pthread_mutex_unlock(&error_lock);
}

int begin_test(void **state WEFT_UNUSED) {
    const char *seed = getenv("WEFT_TEST_SEED");
    random_state = seed ? strtoull(seed, NULL, 0) : 1;
    last_status = WEFT_OK;
    weft_on_error(note_error);
    return 0;
}

int end_test(void **state WEFT_UNUSED) {
    weft_fence_all();
    free_arrays();
    if (last_status) print_error("unexpected error: %s\n", last_message);
    return last_status ? -1 : 0;
}

void skip_suite(const char *reason) {
    printf("skipped: %s\n", reason);
    exit(SKIPPED);
}

void require_backend(void) {
    const char *obstacle = weft_why_unavailable(weft_par);
    if (obstacle) skip_suite(obstacle);
}

weft_backend backend_in_use(void) {
    weft_description device;
    return weft_describe(weft_par, &device) ? WEFT_PAR : device.backend;
}

bool on_gpu(void) { return backend_in_use() >= WEFT_CUDA; }

int64_t affordable(int64_t count) {
    return backend_in_use() == WEFT_SIM ? (count + 9) / 10 : count;
}

void assert_contains(const char *whole, const char *part) {
    if (!strstr(whole, part)) fail_msg("\"%s\" is not in:\n%s", part, whole);
}

void assert_failed(weft_status status, const char *text) {
    const weft_status reported = last_status;
    last_status = WEFT_OK;
    assert_int_equal(reported, status);
    assert_contains(last_message, text);
}

uint64_t random_bits(void) {
    uint64_t z = random_state += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 32) * 0xd6e8feb86659fd93;
    z = (z ^ z >> 32) * 0xd6e8feb86659fd93;
    return z ^ z >> 32;
}

int64_t random_in(int64_t low, int64_t high) {
    return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

int64_t random_size(int64_t most) {
    const int64_t power = (int64_t)1 << random_in(0, 63 - __builtin_clzll((uint64_t)most));
    const int64_t size = random_bits() % 3 ? random_in(power, 2 * power) : power + random_in(-1, 1);
    return size < 1 ? 1 : size < most ? size : most;
}

static void *kept(void *array) {
    assert_non_null(array);
    assert_true(array_count < MOST_ARRAYS);
    return arrays[array_count++] = array;
}

void *host_array(int64_t count, size_t size) {
    return kept(weft_alloc_array(weft_seq, "host array", count, size));
}
void *device_array(int64_t count, size_t size) {
    return kept(weft_alloc_array(weft_par, "device array", count, size));
}

void *uploaded(const void *host, int64_t count, size_t size) {
    void *device = device_array(count, size);
    assert_int_equal(weft_copy(weft_par, device, host, (size_t)count * size), WEFT_OK);
    return device;
}

void *downloaded(const void *device, int64_t count, size_t size) {
    void *host = host_array(count, size);
    assert_int_equal(weft_copy(weft_par, host, device, (size_t)count * size), WEFT_OK);
    return host;
}

void free_arrays(void) {
    while (array_count > 0) weft_free(arrays[--array_count]);
}

const outcome *shell(const char *format, ...) {
    static outcome result;
    char command[8192] = "exec 2>&1; ";
    va_list values;
    va_start(values, format);
    vsnprintf(command + strlen(command), sizeof command - strlen(command), format, values);
    va_end(values);
    FILE *output = popen(command, "r"); // NOLINT(cert-env33-c): the tests' own commands
    if (!output) abort();
    result.text[fread(result.text, 1, sizeof result.text - 1, output)] = '\0';
    while (!feof(output) && !ferror(output)) fgetc(output);
    const int status = pclose(output);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    return &result;
}

const outcome *run_self(const char *environment, const char *argument) {
    return shell("env %s timeout 60 \"$(readlink /proc/%d/exe)\" %s", environment, (int)getpid(),
                 argument);
}
