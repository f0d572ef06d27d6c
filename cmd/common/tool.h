/* What the build tools share. They are short-lived, so they end on any failure and free nothing. */
#ifndef WEFT_CMD_TOOL_H
#define WEFT_CMD_TOOL_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

_Noreturn __attribute__((format(printf, 1, 2))) void die(const char *format, ...);
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_of(const char *format, ...);
__attribute__((returns_nonnull)) void *resize(void *memory, size_t count, size_t size);

bool starts_with(const char *text, const char *prefix);

/* Whether `word` is in a list that spaces separate. An entry that ends in * matches as a prefix. */
bool is_listed(const char *word, const char *list);

/* A list of strings that is always followed by NULL, like argv. */
typedef struct {
    const char **item;
    size_t count;
} words;

void add(words *list, const char *word);
void add_all(words *list, words more);
#define WORDS(...) \
    ((words){(const char *[]){__VA_ARGS__, NULL}, COUNT_OF(((const char *[]){__VA_ARGS__}))})

typedef struct {
    char *data; /* followed by a NUL */
    size_t size;
} bytes;

void append(bytes *buffer, const void *data, size_t size);
void pad_to(bytes *buffer, size_t alignment);
bytes read_file(const char *path);
void write_file(const char *path, bytes content);

/* Runs a program, sending its errors to the file `log` unless that is NULL. Returns its status. */
int run(words command, const char *log);

/* The same, but a program's death by a signal is for the caller to judge. See waitpid. */
int wait_status_of(words command, const char *log);

#endif
