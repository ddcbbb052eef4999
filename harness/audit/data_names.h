/* What the program's data are called: a symbol, the stack, or the place of an allocation. */
#ifndef DATA_NAMES_H
#define DATA_NAMES_H

#include "source_places.h"

/* It starts zeroed. */
struct data_names {
    GHashTable *by_number;
};

void data_names_add(struct data_names *names, const struct audit_datum *datum, const char *symbol);

/* Before and after the locator's look-up. */
void data_names_ask(const struct data_names *names, struct locator *locator);
void data_names_give(struct data_names *names, const struct locator *locator);

const char *data_name(const struct data_names *names, uint64_t number);
void data_names_free(struct data_names *names);

#endif
