#include "weftcc/scratch.h"
#include "common/tool.h"
#include "weftcc/path.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static char *root;
static words strays;
static const char *unfinished;
static volatile sig_atomic_t interruption;

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place) {
    (void)file, (void)type, (void)place;
    return remove(path);
}

static void clean_up(void) {
    enum { OPEN_FOLDERS = 4 };
    if (root) nftw(root, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    for (size_t k = 0; k < strays.count; k++) remove(strays.item[k]);
    if (unfinished && is_regular_file(unfinished)) remove(unfinished);
    /* A shell ends its loop only if the command died of the signal. */
    if (interruption && signal(interruption, SIG_DFL) != SIG_ERR) raise(interruption);
}

static void note_signal(int number) { interruption = number; }

static void arrange_clean_up(void) {
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    static bool is_arranged;
    if (is_arranged) return;
    is_arranged = true;
    atexit(clean_up);
    for (size_t k = 0; k < COUNT_OF(signals); k++)
        if (signal(signals[k], note_signal) == SIG_IGN) signal(signals[k], SIG_IGN);
}

const char *scratch_folder(void) {
    static int folders;
    if (!root) {
        arrange_clean_up();
        const char *parent = getenv("TMPDIR");
        if (!parent || !*parent) parent = "/tmp";
        root = mkdtemp(text_of("%s/weftcc-XXXXXX", parent));
        if (!root) die("cannot make a folder in %s: %s; set TMPDIR", parent, strerror(errno));
    }
    const char *folder = text_of("%s/%d", root, folders++);
    if (mkdir(folder, S_IRWXU)) die("cannot make %s: %s", folder, strerror(errno));
    return folder;
}

const char *scratch_file(const char *name) { return text_of("%s/%s", scratch_folder(), name); }

void remove_at_exit(const char *path) {
    arrange_clean_up();
    add(&strays, path);
}

void set_unfinished(const char *path) {
    arrange_clean_up();
    unfinished = path;
}

void exit_if_interrupted(void) {
    if (interruption) exit(EXIT_FAILURE);
}
