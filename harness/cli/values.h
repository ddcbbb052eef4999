/* The values of options. Each function returns 0, or -EINVAL with what would be valid. */
#ifndef VALUES_H
#define VALUES_H

#include "machine/cache.h"
#include "rdpmc_error.h"

int value_integer(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                  struct rdpmc_error *error);

/* Bytes, with an optional K, M or G. */
int value_size(const char *text, uint64_t *bytes, struct rdpmc_error *error);

int value_seconds(const char *text, double *seconds, struct rdpmc_error *error);

/* SIZE or SIZE,WAYS */
int value_cache(const char *text, struct cache *cache, struct rdpmc_error *error);

/* The position of `text` among `names`, which ends with NULL. */
int value_choice(const char *text, const char *const *names, uint32_t *position,
                 struct rdpmc_error *error);

/* Appends the positions of a comma-separated list, each once. "all" means every name. */
int value_choices(const char *text, const char *const *names, uint32_t *positions, uint32_t *count,
                  struct rdpmc_error *error);

#endif
