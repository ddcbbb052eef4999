/* The events that a user asked for: each a sum or difference of terms, under a label. */
#include "event_list.h"

#include "preset.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define PRESET_DEPTH_MAX 2 /* a preset may be defined by other presets */

struct sum {
    uint32_t count;
    struct term terms[EVENT_PARTS_MAX];
    int32_t signs[EVENT_PARTS_MAX];
    struct rdpmc_error lacking; /* its code is 0 unless the core lacks one of the terms */
};

struct piece {
    char text[EVENT_TEXT_MAX + 1];
};

static struct piece trimmed(const char *start, size_t length)
{
    struct piece piece;

    for (; length && strchr(BLANKS, *start); length--)
        start++;
    while (length && strchr(BLANKS, start[length - 1]))
        length--;
    snprintf(piece.text, sizeof piece.text, "%.*s", (int)length, start);
    return piece;
}

/* The length up to the first of `stops` that is not between slashes. */
static size_t span_outside_slashes(const char *text, const char *stops)
{
    bool inside = false;
    size_t length = 0;

    for (; text[length] && (inside || !strchr(stops, text[length])); length++)
        inside ^= text[length] == '/';
    return length;
}

static bool is_preset(const char *name)
{
    return !strncasecmp(name, "PAPI_", 5);
}

/* A minus sign is also part of perf's names. Between blanks it subtracts. Without blanks it does
 * so only if the whole is no name, and what stands before it is. */
static size_t term_length(const struct event_list *list, const char *text)
{
    const size_t start = strspn(text, BLANKS),
                 whole = start + span_outside_slashes(text + start, BLANKS "+");
    struct rdpmc_error ignored;
    struct term term;

    if (!memchr(text, '-', whole))
        return whole;
    for (size_t length = whole; length > start; length--) {
        if (length != whole && text[length] != '-')
            continue;

        const struct piece name = trimmed(text, length);
        const int status = is_preset(name.text)
                               ? -(strchr(name.text, '-') != NULL)
                               : term_parse(&term, name.text, list->core, list->domain, &ignored);
        if (status == 0 || status == -EOPNOTSUPP)
            return length;
    }
    return whole;
}

static int add_term(const struct event_list *list, struct sum *sum, const char *name, int32_t sign,
                    struct rdpmc_error *error)
{
    if (sum->count == EVENT_PARTS_MAX)
        return rdpmc_fail(error, -EINVAL, "a sum has at most %d terms", EVENT_PARTS_MAX);

    const int status = term_parse(&sum->terms[sum->count], name, list->core, list->domain, error);
    if (!status)
        sum->signs[sum->count++] = sign;
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion): presets nest, to PRESET_DEPTH_MAX */
static int add_expression(const struct event_list *list, struct sum *sum, const char *expression,
                          int32_t outer_sign, uint32_t depth, struct rdpmc_error *error)
{
    int32_t sign = outer_sign;

    for (const char *rest = expression;; rest++) {
        const size_t length = term_length(list, rest);
        const struct piece name = trimmed(rest, length);
        struct piece definition;
        int status;

        if (!name.text[0] && *expression)
            return rdpmc_fail(error, -EINVAL, "event '%s': + and - need an event on each side",
                              expression);
        if (is_preset(name.text) && depth < PRESET_DEPTH_MAX) {
            status = preset_expand(list->preset_table, name.text, list->core, definition.text,
                                   sizeof definition.text, error);
            if (!status)
                status = add_expression(list, sum, definition.text, sign, depth + 1, error);
        } else {
            status = add_term(list, sum, name.text, sign, error);
        }
        if (status == -EOPNOTSUPP || (status == -ENOENT && depth))
            sum->lacking = *error;
        else if (status)
            return status;
        rest += length + strspn(rest + length, BLANKS);
        if (!*rest)
            return 0;
        if (*rest != '+' && *rest != '-')
            return rdpmc_fail(error, -EINVAL, "event '%s': '%s' follows without a comma, + or -",
                              expression, rest);
        sign = *rest == '+' ? outer_sign : -outer_sign;
    }
}

static bool count_alike(const struct term *a, const struct term *b)
{
    return a->event.config == b->event.config && a->event.config1 == b->event.config1 &&
           a->event.kind == b->event.kind && a->event.domain == b->event.domain &&
           a->alias == b->alias;
}

static uint32_t intern_term(struct event_list *list, const struct term *term)
{
    LIST_FOR_EACH (known, list->terms) {
        if (count_alike(known, term))
            return (uint32_t)(known - list_items(list->terms));
    }
    list_add(list->terms, *term);
    return (uint32_t)list_count(list->terms) - 1;
}

static void append_event(struct event_list *list, const struct sum *sum, const char *label)
{
    struct listed_event *event = list_add(list->events, {.label = text_intern(label)});

    if (sum->lacking.code) {
        event->unavailable = text_keep(rdpmc_error_message(&sum->lacking).text);
        return;
    }
    for (uint32_t i = 0; i < sum->count; i++)
        event->parts[event->part_count++] =
            (struct event_part){intern_term(list, &sum->terms[i]), sum->signs[i]};
}

int event_list_add(struct event_list *list, const char *expression, const char *label,
                   struct rdpmc_error *error)
{
    struct sum sum = {.count = 0};

    if (list_count(list->events) == EVENTS_MAX)
        return rdpmc_fail(error, -EINVAL, "a run takes at most %d events", EVENTS_MAX);
    if (strlen(expression) > EVENT_TEXT_MAX)
        return rdpmc_fail(error, -EINVAL, "an event has more than %d characters", EVENT_TEXT_MAX);

    const int status = add_expression(list, &sum, expression, 1, 0, error);
    if (!status)
        append_event(list, &sum, label);
    return status;
}

int event_list_add_all(struct event_list *list, const char *text, struct rdpmc_error *error)
{
    for (const char *rest = text;; rest++) {
        const size_t length = span_outside_slashes(rest, ",");

        if (length > EVENT_TEXT_MAX)
            return rdpmc_fail(error, -EINVAL, "an event has more than %d characters",
                              EVENT_TEXT_MAX);

        const struct piece expression = trimmed(rest, length);
        const int status = event_list_add(list, expression.text, expression.text, error);
        rest += length;
        if (status || !*rest)
            return status;
    }
}

const struct listed_event *event_list_find(const struct event_list *list, enum rdpmc_alias alias)
{
    LIST_FOR_EACH (event, list->events) {
        if (event->part_count == 1 && event_term(list, event, 0)->alias == alias)
            return event;
    }
    return NULL;
}

void event_list_truncate(struct event_list *list, uint32_t count)
{
    uint32_t terms = 0;

    g_array_set_size(list->events.array, count);
    /* Terms are numbered in the order of their first use. */
    LIST_FOR_EACH (event, list->events) {
        for (uint32_t part = 0; part < event->part_count; part++)
            terms += event->parts[part].term == terms;
    }
    if (list->terms.array)
        g_array_set_size(list->terms.array, terms);
}

void event_list_free(struct event_list *list)
{
    list_free(list->events);
    list_free(list->terms);
}
