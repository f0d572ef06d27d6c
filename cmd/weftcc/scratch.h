/* Files that do not outlive weftcc, even if it fails or is interrupted. */
#ifndef WEFT_CMD_SCRATCH_H
#define WEFT_CMD_SCRATCH_H

/* A new and empty folder, and a path in one. */
const char *scratch_folder(void);
const char *scratch_file(const char *name);

void remove_at_exit(const char *path);

/* Names the output that must not survive to look up to date, or NULL once that is complete. */
void set_unfinished(const char *path);

/* Signals take effect here, so that no child is still writing when its files are removed. */
void exit_if_interrupted(void);

#endif
