/* Runs a program to its end, and keeps what it printed. */
#ifndef CAPTURE_H
#define CAPTURE_H

#include "process.h"

struct capture {
    int wait_status;
    const char *output, *errors; /* interned; of the latter only the start */
    const char *complaint;       /* the last line of standard error */
};

/* `environment` may be NULL, for ours. An error means that the program did not start. */
int capture_run(struct capture *capture, const char *const *argv, const char *const *environment,
                const char *input, struct rdpmc_error *error);

/* The last line of an open file that is not blank, printable and without the blanks around it.
 * A long one loses its end. */
const char *capture_last_line(int descriptor);

/* The start of an open file, printable. */
const char *capture_first_lines(int descriptor);

#endif
