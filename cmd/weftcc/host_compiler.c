/* With -###, gcc and clang print their front end's command, whatever wraps them. */
#include "weftcc/host_compiler.h"
#include "weftcc/options.h"
#include "weftcc/path.h"
#include "weftcc/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FIRST_GCC_FOR_C23 = 15 };

/* The device pass's clang lacks these or, as with omp_lock_t, has its own with other layouts. */
static const char *const library_headers[] = {"omp.h",
                                              "openacc.h",
                                              "quadmath.h",
                                              "quadmath_weak.h",
                                              "gcov.h",
                                              "backtrace.h",
                                              "backtrace-supported.h",
                                              "ISO_Fortran_binding.h"};

/* The whole folder will not do: clang's <stdatomic.h> and its kin would defer to gcc's. */
static void borrow_headers(implied_options *implied, const char *own_folder) {
    const char *folder = scratch_folder();
    for (size_t k = 0; k < COUNT_OF(library_headers); k++) {
        const char *name = library_headers[k];
        if (symlink(text_of("%s/include/%s", own_folder, name), text_of("%s/%s", folder, name)))
            die("cannot make a link in %s: %s; set TMPDIR", folder, strerror(errno));
    }
    /* gcc's name deallocators in an attribute, which clang rejects. */
    add_all(&implied->after, WORDS("-isystem", folder, "-D__malloc__(...)=__malloc__"));
}

/* It is among those that gcc searches for libraries, perhaps after the user's. NULL if absent. */
static const char *gcc_folder_in(const char *answer) {
    static const char label[] = "\nLIBRARY_PATH=";
    const char *line = strstr(answer, label);
    if (!line) return NULL;
    line += strlen(label);
    for (char *rest = text_of("%.*s", (int)strcspn(line, "\n"), line); rest;) {
        const char *folder = strsep(&rest, ":");
        if (is_regular_file(text_of("%s/include/stdatomic.h", folder))) return folder;
    }
    return NULL;
}

static const char *clang_folder_in(words front_end) {
    while (front_end.count) {
        const words option = take_option(&front_end);
        if (!strcmp(*option.item, "-resource-dir")) return option.item[1];
    }
    return NULL;
}

/* From .../VERSION/cc1, since the line that states the version is translated. */
static long gcc_version_of(const char *cc1) {
    const char *folder = text_of("%.*s", (int)(base_name(cc1) - cc1 - 1), cc1);
    return strtol(base_name(folder), NULL, 10);
}

static bool is_gcc(words command) {
    return command.count && !strcmp(base_name(*command.item), "cc1");
}

static bool is_clang(words command) {
    return command.count > 1 && !strcmp(command.item[1], "-cc1");
}

static words front_end_in(const char *answer) {
    for (char *rest = text_of("%s", answer); rest;) {
        const words command = split_words(strsep(&rest, "\n"));
        if (is_gcc(command) || is_clang(command)) return command;
    }
    return (words){NULL, 0};
}

/* The question's one -I shows where the user's folders are searched among the wrapper's. */
static void sort_options(implied_options *implied, words options, const char *user_folder) {
    for (bool is_past_user = false; options.count;) {
        const words option = take_option(&options);
        const char *name = *option.item, *value = option.item[option.count - 1];
        is_past_user |= !strcmp(value, user_folder);
        const bool is_late = starts_with(name, "-I")
                                 ? is_past_user
                                 : is_listed(name, "-isystem* -iquote* -idirafter*");
        add_all(is_late ? &implied->after : &implied->before, option);
    }
}

implied_options ask_host_compiler(const build *b, words compiler) {
    implied_options implied = {{NULL, 0}, {NULL, 0}};
    /* The device pass's own clang implies the same for both, and is slow to start. */
    if (compiler.count == 1 && is_same_file(find_program(*compiler.item), b->tools.clang))
        return implied;
    const char *log = scratch_file("answer");
    run_step(b, compiler, WORDS("-###", weft_include_option(b), "-c", "-x", "c", "/dev/null"), log);
    const char *answer = read_file(log).data;

    const words front_end = front_end_in(answer);
    if (is_gcc(front_end) && gcc_version_of(*front_end.item) >= FIRST_GCC_FOR_C23)
        add(&implied.before, "-std=gnu23");
    sort_options(&implied, front_end, b->tools.include_dir);
    const char *folder = is_gcc(front_end) ? gcc_folder_in(answer) : clang_folder_in(front_end);
    if (folder) borrow_headers(&implied, folder);
    return implied;
}
