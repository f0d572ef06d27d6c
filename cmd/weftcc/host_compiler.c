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

/* clang lacks these or, as with omp_lock_t, has its own with other layouts. */
static const char *const gcc_library_headers[] = {"omp.h",
                                                  "openacc.h",
                                                  "quadmath.h",
                                                  "quadmath_weak.h",
                                                  "gcov.h",
                                                  "backtrace.h",
                                                  "backtrace-supported.h",
                                                  "ISO_Fortran_binding.h"};

/* gcc's whole folder will not do: clang's <stdatomic.h> and its kin would defer to gcc's. */
static void borrow_gcc_headers(implied_options *implied, const char *gcc_folder) {
    const char *folder = scratch_folder();
    for (size_t k = 0; k < COUNT_OF(gcc_library_headers); k++) {
        const char *name = gcc_library_headers[k];
        if (symlink(text_of("%s/include/%s", gcc_folder, name), text_of("%s/%s", folder, name)))
            die("cannot make a link in %s: %s; set TMPDIR", folder, strerror(errno));
    }
    /* They name deallocators in an attribute, which clang rejects. */
    add_all(&implied->after, WORDS("-isystem", folder, "-D__malloc__(...)=__malloc__"));
}

static bool is_front_end(words command) {
    return command.count > 1 &&
           (!strcmp(base_name(command.item[0]), "cc1") || !strcmp(command.item[1], "-cc1"));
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

/* Returns the rest of the first line that starts with `prefix`, or NULL. */
static const char *line_after(const char *text, const char *prefix) {
    const char *start = strstr(text, text_of("\n%s", prefix));
    return start ? start + 1 + strlen(prefix) : NULL;
}

implied_options ask_host_compiler(const build *b, words compiler) {
    implied_options implied = {{NULL, 0}, {NULL, 0}};
    /* The device pass's own clang implies the same for both, and is slow to start. */
    if (compiler.count == 1 && is_same_file(find_program(*compiler.item), b->tools.clang))
        return implied;
    const char *log = scratch_file("answer");
    run_step(b, compiler, WORDS("-###", weft_include_option(b), "-c", "-x", "c", "/dev/null"), log);
    const char *answer = read_file(log).data;

    const char *version = line_after(answer, "gcc version ");
    if (version && strtol(version, NULL, 10) >= FIRST_GCC_FOR_C23)
        add(&implied.before, "-std=gnu23");
    for (char *rest = text_of("%s", answer); rest;) {
        const words command = split_words(strsep(&rest, "\n"));
        if (!is_front_end(command)) continue;
        sort_options(&implied, command, b->tools.include_dir);
        break;
    }
    const char *folders = line_after(answer, "LIBRARY_PATH="); /* gcc's own comes first */
    if (folders)
        borrow_gcc_headers(&implied, text_of("%.*s", (int)strcspn(folders, ":\n"), folders));
    return implied;
}
