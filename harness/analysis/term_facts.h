/* What `explain` says of one hardware event. */
#ifndef TERM_FACTS_H
#define TERM_FACTS_H

#include "events/term.h"
#include "result/schema.h"

/* Of the event-select register. */
struct select_fields {
    const char *event, *umask;
    double cmask;
    bool edge, inv, any;
};

/* For scripts. Registers and their values are in hexadecimal. */
struct term_facts {
    const char *meaning, *alias, *name, *approximate, *description;
    const char *vendor_name, *table, *conflict, *threshold;
    struct value user, kernel; /* flags; a bare counter's are not known */
    const char *config, *config1;
    struct select_fields fields;
    const char *fixed_ecx, *evtsel, *msr, *wrmsr, *ecx;
    const char *perf, *papi, *papi_rdpmc, *likwid, *nanobench;
    double sign;
};

extern const struct schema term_facts_schema;

/* For people. */
struct fact_row {
    const char *event, *field, *value;
};

typedef LIST(struct fact_row) fact_rows;

/* It also adds the same as rows, and notes on them. */
struct term_facts term_facts_of(const struct term *term, const struct rdpmc_core *core,
                                fact_rows *rows, text_list *notes);

#endif
