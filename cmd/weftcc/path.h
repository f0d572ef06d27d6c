/* Questions about file names. */
#ifndef WEFT_CMD_PATH_H
#define WEFT_CMD_PATH_H

#include <stdbool.h>

const char *base_name(const char *path);
const char *suffix_of(const char *path); /* with its dot, or else empty */
const char *with_suffix(const char *path, const char *suffix);

bool is_regular_file(const char *path);
bool is_same_file(const char *one, const char *other);

/* The file that the shell would run, or `name` if there is none. */
const char *find_program(const char *name);

#endif
