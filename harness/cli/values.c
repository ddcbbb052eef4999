/* The values of options. */
#include "values.h"

#include "measure/settings.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SECONDS_MIN 0.01
#define SECONDS_MAX 86400
#define WAYS_MAX 1024

int value_integer(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                  struct rdpmc_error *error)
{
    char *end;

    errno = 0;
    *value = strtoull(text, &end, 10);
    if (!isdigit((uint8_t)*text) || *end || errno || *value < least || *value > most)
        return rdpmc_fail(error, -EINVAL, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64,
                          text, least, most);
    return 0;
}

int value_size(const char *text, uint64_t *bytes, struct rdpmc_error *error)
{
    static const char units[] = "KMG";
    char *end;
    const uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, toupper((uint8_t)*end)) : NULL;
    const uint32_t shift = unit ? 10 * (uint32_t)(unit - units + 1) : 0;

    end += unit != NULL;
    if (!isdigit((uint8_t)*text) ||
        (*end && strcasecmp(end, "B") != 0 && (!unit || strcasecmp(end, "iB") != 0)))
        return rdpmc_fail(error, -EINVAL,
                          "'%s' is not a size; give whole bytes, with an optional K, M or G", text);
    if (number == 0 || number > SIZE_BYTES_MAX >> shift)
        return rdpmc_fail(error, -EINVAL,
                          "'%s' is out of range; a size runs from 1 byte to %" PRIu64 "G", text,
                          SIZE_BYTES_MAX >> 30);
    *bytes = number << shift;
    return 0;
}

int value_seconds(const char *text, double *seconds, struct rdpmc_error *error)
{
    char *end;

    *seconds = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "s") != 0) ||
        !(*seconds >= SECONDS_MIN && *seconds <= SECONDS_MAX))
        return rdpmc_fail(error, -EINVAL, "'%s' is not a number of seconds from %g to %d", text,
                          SECONDS_MIN, SECONDS_MAX);
    return 0;
}

int value_cache(const char *text, struct cache *cache, struct rdpmc_error *error)
{
    const char *comma = strchrnul(text, ',');
    uint64_t ways = cache->ways;
    char size[32];

    snprintf(size, sizeof size, "%.*s", (int)(comma - text), text);
    if (value_size(size, &cache->bytes, error) ||
        (*comma && value_integer(comma + 1, 1, WAYS_MAX, &ways, error)))
        return -EINVAL;
    cache->ways = (uint32_t)ways;
    return 0;
}

int value_choice(const char *text, const char *const *names, uint32_t *position,
                 struct rdpmc_error *error)
{
    for (*position = 0; names[*position]; ++*position) {
        if (!strcasecmp(text, names[*position]))
            return 0;
    }
    rdpmc_error_format(error, "'%.60s' is unknown; choose from", text);
    for (const char *const *name = names; *name; name++)
        rdpmc_error_format(error, "%s%s %s", error->text, name == names ? "" : ",", *name);
    return -EINVAL;
}

static void append_once(uint32_t *positions, uint32_t *count, uint32_t position)
{
    for (uint32_t i = 0; i < *count; i++) {
        if (positions[i] == position)
            return;
    }
    positions[(*count)++] = position;
}

int value_choices(const char *text, const char *const *names, uint32_t *positions, uint32_t *count,
                  struct rdpmc_error *error)
{
    do {
        char name[64];
        uint32_t position;

        text += strspn(text, " ");
        snprintf(name, sizeof name, "%.*s", (int)strcspn(text, ", "), text);
        text += strcspn(text, ", ");
        if (!strcasecmp(name, "all")) {
            for (position = 0; names[position]; position++)
                append_once(positions, count, position);
        } else if (value_choice(name, names, &position, error)) {
            return -EINVAL;
        } else {
            append_once(positions, count, position);
        }
        text += strspn(text, " ");
        text += *text == ',';
    } while (*text);
    return 0;
}
