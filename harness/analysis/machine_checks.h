/* The checks of `doctor` that concern the machine. */
#ifndef MACHINE_CHECKS_H
#define MACHINE_CHECKS_H

#include "measure/session.h"

enum check_status {
    CHECK_OK,
    CHECK_NOTE,
    CHECK_PROBLEM
};

extern const char *const check_status_names[];

struct check {
    const char *name;
    enum check_status status;
    const char *detail, *remedy; /* the latter is a command, or empty */
};

typedef LIST(struct check) check_list;

void check_machine(check_list *checks, const struct session *session,
                   const struct versions *versions);

/* Once the session has a source. */
void check_reference_window(check_list *checks, const struct session *session,
                            const struct settings *settings);

#endif
