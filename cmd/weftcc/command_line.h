/* A cc command line, sorted by which of weftcc's steps needs each word. */
#ifndef WEFT_CMD_COMMAND_LINE_H
#define WEFT_CMD_COMMAND_LINE_H

#include "common/tool.h"

typedef enum { PASS_THROUGH, COMPILE, LINK } goal;

typedef struct {
    const char *path;
    const char *language; /* from -x, or NULL */
    bool is_c;
    size_t link_position; /* of its path among the link words */
} input;

typedef struct {
    goal goal;
    words compiler;
    words original;     /* without weftcc's own options */
    words compile;      /* the options for compiling one file */
    words device;       /* those that change what the source means */
    words preprocessor; /* those given through -Wp and -Xpreprocessor */
    words link;         /* options and inputs in order, without -o */
    input *inputs;
    size_t input_count;
    const char *output;
    const char *targets;
    const char *host_only_option; /* one that the device pass cannot follow, or NULL */
    bool wants_help, wants_dependencies, names_dependency_file, verbose;
    bool has_side_files, is_fast, is_static;
    bool is_partial; /* -r, which leaves the GPU code to the final link */
    bool is_runtime; /* linking libweft itself */
} command_line;

command_line parse_command_line(words arguments);

/* Splits text as gcc does a response file: at spaces, with quotes and backslashes. */
words split_words(const char *text);

#endif
