/* How cc's options are spelled. A `list` is one for is_listed. */
#ifndef WEFT_CMD_OPTIONS_H
#define WEFT_CMD_OPTIONS_H

#include "common/tool.h"

/* Removes and returns the first option: one word, or two if it takes a value. */
words take_option(words *rest);

bool has_option(words options, const char *list);
words without_options(words options, const char *list);

/* What is handed on to another tool, as by -Wl,A,B (the prefix) and -Xlinker A (the escapes). */
words forwarded_words(words options, const char *prefix, const char *escapes);

/* Splits text as gcc does a response file: at spaces, with quotes and backslashes. */
words split_words(const char *text);
bytes join_words(words list);

#endif
