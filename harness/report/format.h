/* An output format. It writes either the page or the results themselves. */
#ifndef FORMAT_H
#define FORMAT_H

#include "page.h"
#include "result/result.h"

struct rendering {
    GString *out;
    struct result *const *results;
    size_t result_count;
    const struct page *page; /* empty unless the format draws one */
    bool colour;
};

struct format {
    const char *name, *alias; /* either is also its extension */
    int (*write)(const struct rendering *rendering, struct rdpmc_error *error);
    int (*check)(struct rdpmc_error *error); /* optional: whether it can work here at all */
    bool draws_page;
    bool folds;      /* the details, which the others leave out */
    bool joins_rows; /* of several results, which the others get as their comparison */
};

/* Declares the file's format. The arguments set the members. */
#define FORMAT(...)                                                                                \
    static const struct format *const format_entry __attribute__((used, section("formats"))) =     \
        &(const struct format)                                                                     \
    {                                                                                              \
        __VA_ARGS__                                                                                \
    }

#endif
