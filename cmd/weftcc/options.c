#include "weftcc/options.h"

#include <ctype.h>
#include <string.h>

static const char takes_a_value[] =
    "-o -x -D -U -I -L -l -B -T -u -z -e -A -MF -MT -MQ -MJ -Tbss -Tdata -Ttext -include "
    "-include-pch -imacros -isystem -iquote -idirafter -iprefix -iwithprefix -iwithprefixbefore "
    "-isysroot -imultilib -ivfsoverlay -Xlinker -Xassembler -Xpreprocessor -Xclang -Xanalyzer "
    "-mllvm -target -rpath -specs -wrapper -resource-dir -aux-info -dumpbase -dumpbase-ext "
    "-dumpdir -fdebug-compilation-dir --output --language --sysroot --include --imacros "
    "--define-macro --undefine-macro --include-directory --library-directory --param --specs "
    "--config --serialize-diagnostics --weft-cc";

words take_option(words *rest) {
    const words option = {rest->item, is_listed(*rest->item, takes_a_value) ? 2 : 1};
    if (option.count > rest->count) die("%s needs a value after it", *rest->item);
    *rest = (words){rest->item + option.count, rest->count - option.count};
    return option;
}

bool has_option(words options, const char *list) {
    while (options.count)
        if (is_listed(*take_option(&options).item, list)) return true;
    return false;
}

words without_options(words options, const char *list) {
    words kept = {NULL, 0};
    while (options.count) {
        const words option = take_option(&options);
        if (!is_listed(*option.item, list)) add_all(&kept, option);
    }
    return kept;
}

words forwarded_words(words options, const char *prefix, const char *escapes) {
    words forwarded = {NULL, 0};
    while (options.count) {
        const words option = take_option(&options);
        if (is_listed(*option.item, escapes)) add(&forwarded, option.item[1]);
        if (!starts_with(*option.item, prefix)) continue;
        for (char *rest = text_of("%s", *option.item + strlen(prefix)); rest;)
            add(&forwarded, strsep(&rest, ","));
    }
    return forwarded;
}

words split_words(const char *text) {
    words list = {NULL, 0};
    for (;;) {
        while (isspace((unsigned char)*text)) text++;
        if (!*text) return list;
        bytes word = {NULL, 0};
        append(&word, "", 0);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (*text == '\\' && text[1]) append(&word, ++text, 1);
            else if (*text == quote) quote = 0;
            else if (!quote && (*text == '"' || *text == '\'')) quote = *text;
            else append(&word, text, 1);
        }
        add(&list, word.data);
    }
}

bytes join_words(words list) {
    bytes text = {NULL, 0};
    for (size_t k = 0; k < list.count; k++) {
        append(&text, "\"", 1);
        for (const char *c = list.item[k]; *c; c++) {
            if (*c == '"' || *c == '\\') append(&text, "\\", 1);
            append(&text, c, 1);
        }
        append(&text, "\"\n", 2);
    }
    return text;
}
