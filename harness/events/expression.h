/* An event as it is written: terms and constants, joined by + - * / and brackets. */
#ifndef EXPRESSION_H
#define EXPRESSION_H

#include "formula.h"
#include "term.h"

#define EVENT_PARTS_MAX 8
#define EVENT_TEXT_MAX 1000

/* What names mean. */
struct vocabulary {
    const struct rdpmc_core *core;
    enum rdpmc_domain domain;
    const char *preset_table;
    bool as_papi; /* the names are some program's, so only libpfm4's table applies */
};

struct expression {
    uint32_t count;
    struct term terms[EVENT_PARTS_MAX];
    int32_t weights[EVENT_PARTS_MAX]; /* 1 or -1, but for those of a preset */
    struct formula formula;
    struct rdpmc_error lacking; /* its code is 0 unless the core lacks one of the terms */
    bool is_one_name;           /* so it is a count, even where a preset subtracts */
    size_t length;              /* of its text */
};

/* Reads as much of `text` as is one expression. If `may_have_label`, an operator that has a blank
 * before it and none after it starts the label. */
int expression_parse(struct expression *expression, const char *text, bool may_have_label,
                     const struct vocabulary *vocabulary, struct rdpmc_error *error);

/* Whether the text starts with an event, a constant or a bracket. */
bool expression_starts(const char *text, const struct vocabulary *vocabulary);

#endif
