/* The values of options. An error is -EINVAL, with what would be valid. */
#ifndef VALUES_H
#define VALUES_H

#include "machine/cache.h"
#include "papi_component/events/error.h"
#include "text/text.h"

int value_integer(const char *text, uint32_t least, uint32_t most, uint32_t *value,
                  struct rdpmc_error *error);

/* 32768, 32K, 32KiB, 32kB or 1.5M. The units are powers of 1024 however they are spelt. */
int value_size(const char *text, uint64_t *bytes, struct rdpmc_error *error);

int value_seconds(const char *text, double *seconds, struct rdpmc_error *error);

/* SIZE or SIZE,WAYS */
int value_cache(const char *text, struct cache *cache, struct rdpmc_error *error);

/* The position of `text` among `names`, which ends with NULL. */
int value_choice(const char *text, const char *const *names, struct rdpmc_error *error);

/* For those two. The caller frees the list. */
text_list value_method_names(void);

/* Appends the positions of a comma-separated list, each once. "all" means every name. */
int value_choices(const char *text, const char *const *names, uint32_t *positions, uint32_t *count,
                  struct rdpmc_error *error);

#endif
