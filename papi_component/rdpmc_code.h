/* The spellings that give an event by number. Each returns -ENOENT for a name in another form. */
#ifndef RDPMC_CODE_H
#define RDPMC_CODE_H

#include "rdpmc_event.h"

/* PMC0, FIXED1, ECX=0x40000001 */
int rdpmc_code_parse_bare(struct rdpmc_event *event, const char *name,
                          const struct rdpmc_core *core, struct rdpmc_error *error);
/* r08d1 */
int rdpmc_code_parse_raw(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                         struct rdpmc_error *error);
/* cpu/event=0xd1,umask=0x08/ */
int rdpmc_code_parse_pmu(struct rdpmc_event *event, const char *name, const struct rdpmc_core *core,
                         struct rdpmc_error *error);
/* 0x4108D1 */
int rdpmc_code_parse_evtsel(struct rdpmc_event *event, const char *name,
                            const struct rdpmc_core *core, struct rdpmc_error *error);
/* A3.0C.CMSK=12 */
int rdpmc_code_parse_nanobench(struct rdpmc_event *event, const char *name,
                               const struct rdpmc_core *core, struct rdpmc_error *error);

#endif
