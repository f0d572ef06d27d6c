/* Output and assert, on printf and fprintf, which weftcc lowers itself. */
#include "output.h"

/* A FILE is just its weft_stream. */
typedef const weft_stream *stream;

static const weft_stream streams[] = {WEFT_STDOUT, WEFT_STDERR};
const weft_stream *const stdout = &streams[WEFT_STDOUT], *const stderr = &streams[WEFT_STDERR];

int fprintf(stream to, const char *format, ...);
void weft_gpu_failure_printf(const char *format, ...);

/* Each is inlined, so that weftcc sees which stream its caller passes. */
int fputc(int character, stream to) {
    fprintf(to, "%c", character);
    return (unsigned char)character;
}

int fputs(const char *text, stream to) {
    fprintf(to, "%s", text);
    return 1;
}

int puts(const char *text) {
    fprintf(stdout, "%s\n", text);
    return 1;
}

int putc(int character, stream to) { return fputc(character, to); }
int putchar(int character) { return fputc(character, stdout); }

/* The host flushes whatever a kernel has printed. */
int fflush(stream to __attribute__((unused))) { return 0; }

// NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's assert calls this
void __assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
    weft_gpu_failure_printf("%s:%u: %s: Assertion `%s' failed.\n", file, line, function, condition);
    __builtin_trap();
}
