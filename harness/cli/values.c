/* The values of options. */
#include "values.h"

#include "measure/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SECONDS_MIN 0.01
#define SECONDS_MAX 86400
#define WAYS_MAX 1024

int value_integer(const char *text, uint32_t least, uint32_t most, uint32_t *value,
                  struct rdpmc_error *error)
{
    guint64 number;

    if (!g_ascii_string_to_unsigned(text, 10, least, most, &number, NULL))
        return rdpmc_fail(error, -EINVAL, "'%s' is not a whole number from %u to %u", text, least,
                          most);
    *value = (uint32_t)number;
    return 0;
}

int value_size(const char *text, uint64_t *bytes, struct rdpmc_error *error)
{
    static const char units[] = "KMG";
    g_autoptr(GRegex) form =
        g_regex_new("^(\\d+(?:[.,]\\d+)*) ?(?:([KMG])(?:i?B)?|B)?$",
                    G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, text, 0);

    if (g_strv_length(parts) < 3)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%s' is not a size", text),
                            "give bytes, or K, M or G, as in 32768, 32KiB or 1.5M");
    if (g_regex_match_simple(",|\\..*\\.|^[1-9]\\d{0,2}\\.\\d{3}$", parts[1], G_REGEX_RAW, 0))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL,
                            "'%s' may have a decimal mark or a separator of thousands", text),
            "write a whole number without separators, or a fraction such as 1.5M");

    const char *unit = *parts[2] ? strchr(units, g_ascii_toupper(*parts[2])) : NULL;
    const double size =
        ldexp(g_ascii_strtod(parts[1], NULL), unit ? 10 * (int)(unit - units + 1) : 0);
    if (size < 1 || size > (double)SIZE_BYTES_MAX)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%s' is out of range", text),
                            "a size runs from 1 byte to %" PRIu64 "G", SIZE_BYTES_MAX >> 30);
    if (size != floor(size))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%s' is no whole number of bytes", text),
            "K, M and G are powers of 1024; the nearest is %.0f", size);
    *bytes = (uint64_t)size;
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

    if (value_size(text_printf("%.*s", (int)(comma - text), text), &cache->bytes, error))
        return -EINVAL;
    return *comma ? value_integer(comma + 1, 1, WAYS_MAX, &cache->ways, error) : 0;
}

int value_choice(const char *text, const char *const *names, struct rdpmc_error *error)
{
    const char *choices = "";

    for (int position = 0; names[position]; position++) {
        if (!strcasecmp(text, names[position]))
            return position;
        choices = text_join(choices, ", ", names[position]);
    }
    return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%.60s' is unknown", text),
                        "choose from %s", choices);
}

text_list value_method_names(void)
{
    text_list names = {0};

    for (size_t i = 0; i < method_count; i++)
        list_add(names, method_table[i].name);
    list_add(names, NULL);
    return names;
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
        text += strspn(text, " ");

        const char *name = text_printf("%.*s", (int)strcspn(text, ", "), text);
        const bool all = !strcasecmp(name, "all");
        const int position = all ? 0 : value_choice(name, names, error);
        if (position < 0)
            return position;
        for (uint32_t i = 0; names[i]; i++) {
            if (all || i == (uint32_t)position)
                append_once(positions, count, i);
        }
        text += strlen(name);
        text += strspn(text, " ");
        text += *text == ',';
    } while (*text);
    return 0;
}
