/* The argument of --fail-above, such as 5%,L1D_LOAD_MISS=100,L1D_LOAD_HIT=-5%. */
#include "limit.h"

#include <errno.h>

#define MOST_NAMES 12
/* A saved figure has 15 digits. */
#define ROUNDING 1e-14

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* An event's name may hold commas and equals signs itself, so the list is not split at them. */
static const char *take_event(const char **text, const struct result *result)
{
    const char *found = NULL, *start = *text;

    LIST_FOR_EACH (event, result->events) {
        for (int by_alias = 0; by_alias <= (event->alias != NULL); by_alias++) {
            const char *name = by_alias ? event->alias : event->name;
            const char *end = g_ascii_strncasecmp(start, name, strlen(name))
                                  ? ""
                                  : skip_blanks(start + strlen(name));

            /* The longest name wins, and then the event that has it as its own. */
            if (*end == '=' && (end >= *text || (end + 1 == *text && !by_alias))) {
                found = event->name;
                *text = end + 1;
            }
        }
    }
    return found;
}

static int take_limit(struct limit *limit, const char **text, const struct result *result,
                      struct rdpmc_error *error)
{
    const char *start = *text, *item = text_printf("%.*s", (int)strcspn(start, ","), start);
    char *end;

    limit->event = take_event(text, result);
    if (!limit->event && strchr(item, '='))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%s' names no event of this run", item), "they are %s",
            text_list_enumerate(result->options.events, MOST_NAMES));

    const double amount = g_ascii_strtod(*text, &end);
    const bool has_number = end > *text && isfinite(amount);
    limit->amount = fabs(amount);
    limit->is_floor = signbit(amount);
    limit->is_percent = *skip_blanks(end) == '%';
    limit->text = text_printf("%.15g%s", amount, limit->is_percent ? "%" : "");
    *text = skip_blanks(skip_blanks(end) + limit->is_percent);
    if (!has_number || (**text && **text != ',') || (limit->is_floor && !limit->event))
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL,
                                            "'%s' is not a percentage from 0%% up, or EVENT=LIMIT",
                                            item),
                            "write a list such as 5%%,L1D_LOAD_MISS=100,L1D_LOAD_HIT=-5%%");
    if (!limit->event && !limit->is_percent)
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%s' may be a percentage, a fraction or a factor",
                            item),
            "write it with a per cent sign, as in 5%%, and large numbers without commas");
    return 0;
}

int limits_parse(limit_list *limits, const char *text, const struct result *result,
                 struct rdpmc_error *error)
{
    do {
        struct limit limit;

        text = skip_blanks(text);
        if (take_limit(&limit, &text, result, error))
            return rdpmc_wrap(error, -EINVAL, "--fail-above: %s", error->cause);

        const struct limit *known = limits_find(*limits, limit.event);
        if (known && known->event == limit.event)
            return rdpmc_fail(error, -EINVAL, "--fail-above: %s has two limits",
                              limit.event ? limit.event : "the default");
        list_add(*limits, limit);
    } while (*text && *skip_blanks(++text));
    return 0;
}

const struct limit *limits_find(limit_list limits, const char *event)
{
    const struct limit *found = NULL;

    LIST_FOR_EACH (limit, limits) {
        if (text_equal(limit->event, event) || (!limit->event && !found))
            found = limit;
    }
    return found;
}

bool limit_is_broken(const struct limit *limit, double count, double baseline)
{
    const double allowed = limit->is_percent ? limit->amount * fabs(baseline) / 100 : limit->amount;

    return (limit->is_floor ? baseline - count : count - baseline) >
           allowed + ROUNDING * fabs(baseline);
}
