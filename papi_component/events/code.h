/* The spellings that give an event by number. A parser returns -ENOENT for another form. */
#ifndef RDPMC_CODE_H
#define RDPMC_CODE_H

#include "event.h"

/* PMC0, FIXED1, ECX=0x40000001 */
int rdpmc_code_parse_bare(struct rdpmc_event *event, const char *name,
                          const struct rdpmc_core *core, struct rdpmc_error *error);
/* r08d1 */
int rdpmc_code_parse_raw(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                         struct rdpmc_error *error);
/* 0x4108D1 */
int rdpmc_code_parse_evtsel(struct rdpmc_event *event, const char *name,
                            const struct rdpmc_core *core, struct rdpmc_error *error);
/* A3.0C.CMSK=12 */
int rdpmc_code_parse_nanobench(struct rdpmc_event *event, const char *name,
                               const struct rdpmc_core *core, struct rdpmc_error *error);

/* cpu/event=0xd1,umask=0x08/ or cpu/NAME,cmask=1/, taken apart. Either part may be NULL. */
struct rdpmc_pmu_spelling {
    char copy[RDPMC_NAME_MAX + 1];
    char *name, *fields;
};

/* `name` has a slash. */
int rdpmc_code_split_pmu(struct rdpmc_pmu_spelling *parts, const char *name,
                         const struct rdpmc_core *core, struct rdpmc_error *error);

/* Adds perf's comma-separated fields, which it overwrites. */
int rdpmc_code_add_fields(struct rdpmc_event *event, char *fields, const struct rdpmc_core *core,
                          struct rdpmc_error *error);

/* Intel's lists give the events of fixed counters made-up codes, with event number 0. Where Linux
 * does not know such a code, it programs it and counts nothing. This puts in the real code of the
 * event with this dotted name, and leaves other events as they are. */
int rdpmc_code_of_fixed(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                        struct rdpmc_error *error);

#endif
