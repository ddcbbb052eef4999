/* One invocation's place of measuring: the pinned CPU, the source, and the workers' environment. */
#ifndef SESSION_H
#define SESSION_H

#include "events/cpu_model.h"
#include "machine/topology.h"
#include "source.h"

struct session {
    struct source_choice source;
    struct simulation simulation;
    struct topology topology;      /* as this process sees it */
    const struct rdpmc_core *core; /* as the workers see them */
    struct caches caches;
    double timeout;
    const char *scratch;
    const char *blame_file;     /* set to have the virtual PMU trace the windows */
    const char *environment[8]; /* ends with NULL */
    text_list parameters;       /* NAME=VALUE, which workers get besides */
    text_list *warnings;
    uint32_t *remedies; /* for each method of the table that was asked for and could not run */
};

/* Whether NAME=VALUE may join the settings' parameters. */
int session_check_parameter(const struct settings *settings, const char *parameter,
                            struct rdpmc_error *error);

/* Pins the process. Workers run natively until session_choose_source says otherwise. */
int session_open(struct session *session, const struct settings *settings, text_list *warnings,
                 struct rdpmc_error *error);
int session_choose_source(struct session *session, const struct settings *settings,
                          struct rdpmc_error *error);
void session_close(struct session *session);

/* The CPU that the virtual PMU shows. */
struct cpu_model session_virtual_cpu(void);

/* On standard error too, because CSV and charts have no place for it. */
void warning_add(text_list *warnings, const char *warning);
void warning_add_once(text_list *warnings, const char *warning); /* which may be NULL */

/* A copy whose workers run on the real CPU. It shares the original's memory, and is not closed. */
struct session session_native(const struct session *session);

/* A copy whose workers run as under `exec --drop-in`. It is not closed. */
struct session session_in_drop_in_mode(const struct session *session);

#endif
