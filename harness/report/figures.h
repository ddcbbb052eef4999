/* The figures of one result that can be set beside another's. */
#ifndef FIGURES_H
#define FIGURES_H

#include "result/result.h"

enum figure_role {
    FIGURE_SETUP,    /* the machine and the options: what may explain a difference */
    FIGURE_HEADLINE, /* always shown */
    FIGURE_DETAIL,   /* shown only where runs differ */
};

struct figure {
    enum figure_role role;
    const char *topic;  /* a table of the comparison */
    const char *label;  /* a row of that table */
    struct value value; /* a text, a number, or null: unavailable */
    const char *reason; /* for that */
    double negligible;  /* a difference this small is not worth a mention */
    bool is_command;
    const char *kernel; /* set in its counts, which differ as soon as their noise allows */
};

typedef LIST(struct figure) figure_list;

#endif
