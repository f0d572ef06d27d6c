#include "common/tool.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void die(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("weftcc: ", stderr);
    vfprintf(stderr, format, values);
    fputc('\n', stderr);
    va_end(values);
    exit(EXIT_FAILURE);
}

char *text_of(const char *format, ...) {
    char *text;
    va_list values;
    va_start(values, format);
    const int length = vasprintf(&text, format, values);
    va_end(values);
    if (length < 0) die("out of memory");
    return text;
}

void *resize(void *memory, size_t count, size_t size) {
    memory = reallocarray(memory, count ? count : 1, size);
    if (!memory) die("out of memory");
    return memory;
}

bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

bool is_listed(const char *word, const char *list) {
    for (size_t length; (length = strcspn(list, " ")); list += length + (list[length] == ' ')) {
        const bool prefix = list[length - 1] == '*';
        if (!strncmp(word, list, length - prefix) && (prefix || !word[length])) return true;
    }
    return false;
}

void add(words *list, const char *word) {
    list->item = (const char **)resize((void *)list->item, list->count + 2, sizeof *list->item);
    list->item[list->count++] = word;
    list->item[list->count] = NULL;
}

void add_all(words *list, words more) {
    for (size_t k = 0; k < more.count; k++) add(list, more.item[k]);
}

void append(bytes *buffer, const void *data, size_t size) {
    buffer->data = resize(buffer->data, buffer->size + size + 1, 1);
    if (size) memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    buffer->data[buffer->size] = '\0';
}

void pad_to(bytes *buffer, size_t alignment) {
    while (buffer->size % alignment) append(buffer, "", 1);
}

bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file) die("cannot read %s: %s", path, strerror(errno));
    bytes content = {NULL, 0};
    char block[1 << 16];
    while (!feof(file) && !ferror(file))
        append(&content, block, fread(block, 1, sizeof block, file));
    if (ferror(file)) die("cannot read %s", path);
    fclose(file);
    return content;
}

void write_file(const char *path, bytes content) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(content.data, 1, content.size, file) != content.size || fclose(file))
        die("cannot write %s: %s", path, strerror(errno));
}

int wait_status_of(words command, const char *log) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (log) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC,
                                         0600);
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    }
    pid_t child;
    const int error =
        posix_spawnp(&child, command.item[0], &actions, NULL, (char *const *)command.item, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) die("cannot run %s: %s", command.item[0], strerror(error));
    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) die("lost track of %s: %s", command.item[0], strerror(errno));
    return status;
}

int run(words command, const char *log) {
    const int status = wait_status_of(command, log);
    if (WIFSIGNALED(status)) die("%s was killed: %s", command.item[0], strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status);
}
