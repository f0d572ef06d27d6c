/* weftrun, which starts the PEs of an OpenSHMEM job on this machine and sees it to its end. */
#include "weftrun/binding.h"
#include "weftrun/output.h"
#include "weftrun/pes.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* Otherwise a pipe of ours could take the number of a closed standard stream. */
static void fill_standard_streams(void) {
    int descriptor;
    while ((descriptor = open("/dev/null", O_RDWR)) >= 0 && descriptor <= STDERR_FILENO) continue;
    if (descriptor >= 0) close(descriptor);
}

int main(int argc, char **argv) {
    static job j;
    fill_standard_streams();
    const options chosen = parse_options(argc, argv);
    const placement place = place_pes(&chosen);
    j.shared = weft_job_create(place.n_pes, &j.file);
    if (!j.shared)
        err(EXIT_FAILURE, "cannot make the job's memory%s",
            errno == EFBIG ? " within `ulimit -f`" : "");
    j.shared->is_crowded = place.n_pes > place.processors;

    open_output(place.n_pes);
    start_pes_of(&j, chosen.command);
    start_output();
    const verdict outcome = supervise(&j);

    /* With no PE left to take them, signals should end a wait for a slow reader. */
    sigprocmask(SIG_UNBLOCK, &j.awaited, NULL);
    const bool is_written = finish_output(*outcome.cause);
    if (*outcome.cause) warnx("%s", outcome.cause);
    if (outcome.signal == SIGINT) raise(SIGINT); /* so that a shell's loop stops too */
    return outcome.status ? outcome.status : !is_written;
}
