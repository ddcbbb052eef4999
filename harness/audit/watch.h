/* Runs a program on the virtual PMU, and replays its calls while it runs. */
#ifndef WATCH_H
#define WATCH_H

#include "measure/session.h"
#include "replay.h"

struct watched_program {
    char *const *argv; /* ends with NULL */
    char **environment;
    text_list layers;      /* the patterns of --layer */
    bool prints_to_stderr; /* since the report needs standard output */
};

/* Gives its wait status, or a negative errno. Signals that would end us go to it meanwhile. */
int watch_program(const struct watched_program *program, const struct session *session,
                  struct replay *replay, struct rdpmc_error *error);

#endif
