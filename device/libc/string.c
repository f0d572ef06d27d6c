/* The parts of <string.h> that keep no state and know no locale. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* LLVM does these three itself, unless a program takes their addresses. */
void *memcpy(void *restrict to, const void *restrict from, size_t count) {
    return __builtin_memcpy(to, from, count);
}
void *memmove(void *to, const void *from, size_t count) {
    return __builtin_memmove(to, from, count);
}
void *memset(void *to, int byte, size_t count) { return __builtin_memset(to, byte, count); }

size_t strnlen(const char *text, size_t most) {
    size_t length = 0;
    while (length < most && text[length]) length++;
    return length;
}

size_t strlen(const char *text) { return strnlen(text, SIZE_MAX); }

static int compare(const unsigned char *a, const unsigned char *b, size_t count,
                   bool stops_at_nul) {
    for (; count > 0; count--, a++, b++)
        if (*a != *b || (stops_at_nul && !*a)) return *a - *b;
    return 0;
}

int memcmp(const void *a, const void *b, size_t count) { return compare(a, b, count, false); }
int strncmp(const char *a, const char *b, size_t most) {
    return compare((const void *)a, (const void *)b, most, true);
}
int strcmp(const char *a, const char *b) { return strncmp(a, b, SIZE_MAX); }

void *memchr(const void *memory, int byte, size_t count) {
    for (const unsigned char *at = memory; count > 0; count--, at++)
        if (*at == (unsigned char)byte) return (void *)at;
    return NULL;
}

char *strchr(const char *text, int character) {
    while (*text && *text != (char)character) text++;
    return *text == (char)character ? (char *)text : NULL;
}

char *strrchr(const char *text, int character) {
    for (size_t k = strlen(text) + 1; k-- > 0;)
        if (text[k] == (char)character) return (char *)text + k;
    return NULL;
}

char *strstr(const char *text, const char *part) {
    for (const size_t length = strlen(part); strncmp(text, part, length) != 0; text++)
        if (!*text) return NULL;
    return (char *)text;
}

static size_t span(const char *text, const char *set, bool inside) {
    size_t length = 0;
    while (text[length] && (strchr(set, text[length]) != NULL) == inside) length++;
    return length;
}

size_t strspn(const char *text, const char *set) { return span(text, set, true); }
size_t strcspn(const char *text, const char *set) { return span(text, set, false); }

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

char *strncpy(char *restrict to, const char *restrict from, size_t count) {
    const size_t length = strnlen(from, count);
    __builtin_memcpy(to, from, length);
    __builtin_memset(to + length, 0, count - length);
    return to;
}

char *strcpy(char *restrict to, const char *restrict from) {
    return __builtin_memcpy(to, from, strlen(from) + 1);
}

char *strncat(char *restrict to, const char *restrict from, size_t most) {
    char *end = to + strlen(to);
    const size_t length = strnlen(from, most);
    __builtin_memcpy(end, from, length);
    end[length] = '\0';
    return to;
}

char *strcat(char *restrict to, const char *restrict from) { return strncat(to, from, SIZE_MAX); }
