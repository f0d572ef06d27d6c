/* A cc command line, sorted by which of weftcc's steps needs each word. */
#ifndef WEFT_CMD_COMMAND_LINE_H
#define WEFT_CMD_COMMAND_LINE_H

#include "common/tool.h"

/* Where the compiler stops. Of several, the earliest counts. */
typedef enum { PASS_THROUGH, ASSEMBLY, OBJECTS, LINK } goal;

typedef enum { C_SOURCE, PREPROCESSED_C, HEADER, OTHER_SOURCE, LINKER_INPUT } input_kind;

typedef struct {
    const char *path;
    const char *language; /* from -x, or NULL */
    input_kind kind;
    size_t link_position; /* of its path among the link words */
} input;

typedef struct {
    goal goal;
    words compiler;
    words original; /* without weftcc's own options */
    words options;  /* and without inputs, -c, -S, -x and -o */
    words link;     /* those options and the inputs, in order */
    input *inputs;
    size_t input_count;
    const char *output;
    const char *targets;
    bool wants_help, verbose;
    bool is_runtime; /* linking libweft itself */
} command_line;

command_line parse_command_line(words arguments);

static inline bool is_c(const input *file) { return file->kind <= PREPROCESSED_C; }
size_t count_inputs(const command_line *line, input_kind kind);

#define EACH_INPUT(file, line) \
    for (const input *file = (line)->inputs; file < (line)->inputs + (line)->input_count; file++)

#endif
