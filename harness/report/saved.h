/* Loads saved results, and refuses what is not one. */
#ifndef REPORT_SAVED_H
#define REPORT_SAVED_H

#include <jansson.h>

#include "rdpmc_error.h"
#include "sheet.h"
#include "view.h"

/* "-" is standard input. Without `samples`, the rows may lack "raw". The caller releases the
 * document. */
int saved_load(json_t **document, const char *path, bool samples, struct rdpmc_error *error);

/* Many files, each reduced as it is loaded: to digests, or to a sheet. */
struct saved_files {
    size_t count;
    struct digest *digests; /* MOST_DIGESTS a file; an unused one has no path */
    struct sheet *sheets;
};

/* The error is about the first bad file in the list. Free the files whatever is returned. */
int saved_reduce(struct saved_files *files, char *const *paths, size_t count, bool to_sheets,
                 struct rdpmc_error *error);

void saved_free(struct saved_files *files);

#endif
