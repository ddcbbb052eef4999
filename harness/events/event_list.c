/* The events that a user asked for: each a sum or difference of terms, under a label. */
#include "event_list.h"

#include "preset.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"
#define PRESET_DEPTH_MAX 2 /* a preset may be defined by other presets */

struct sum {
    uint32_t count;
    struct term terms[EVENT_PARTS_MAX];
    int32_t signs[EVENT_PARTS_MAX];
    struct rdpmc_error lacking; /* empty unless the core lacks one of the terms */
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

/* Arrays double whenever their count reaches a power of two. */
static bool is_full(uint32_t count)
{
    return (count & (count - 1)) == 0;
}

static int intern_term(struct event_list *list, const struct term *term, uint32_t *position)
{
    for (*position = 0; *position < list->term_count; ++*position) {
        if (count_alike(&list->terms[*position], term))
            return 0;
    }
    if (is_full(list->term_count)) {
        struct term *grown =
            reallocarray(list->terms, 2 * (size_t)list->term_count + 1, sizeof *grown);

        if (!grown)
            return -ENOMEM;
        list->terms = grown;
    }
    list->terms[list->term_count++] = *term;
    return 0;
}

static int append_event(struct event_list *list, const struct sum *sum, const char *label)
{
    if (is_full(list->count)) {
        struct listed_event *grown =
            reallocarray(list->events, 2 * (size_t)list->count + 1, sizeof *grown);

        if (!grown)
            return -ENOMEM;
        list->events = grown;
    }

    struct listed_event *event = &list->events[list->count++];
    *event = (struct listed_event){.label = strdup(label)};
    if (sum->lacking.text[0]) {
        event->unavailable = strdup(sum->lacking.text);
        return event->label && event->unavailable ? 0 : -ENOMEM;
    }
    for (; event->part_count < sum->count; event->part_count++) {
        struct event_part *part = &event->parts[event->part_count];

        part->sign = sum->signs[event->part_count];
        if (intern_term(list, &sum->terms[event->part_count], &part->term))
            return -ENOMEM;
    }
    return event->label ? 0 : -ENOMEM;
}

int event_list_add(struct event_list *list, const char *expression, const char *label,
                   struct rdpmc_error *error)
{
    struct sum sum = {.count = 0};

    if (list->count == EVENTS_MAX)
        return rdpmc_fail(error, -EINVAL, "a run takes at most %d events", EVENTS_MAX);
    if (strlen(expression) > EVENT_TEXT_MAX)
        return rdpmc_fail(error, -EINVAL, "an event has more than %d characters", EVENT_TEXT_MAX);

    const int status = add_expression(list, &sum, expression, 1, 0, error);
    if (status)
        return status;
    return append_event(list, &sum, label) ? rdpmc_fail(error, -ENOMEM, "out of memory") : 0;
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
    for (uint32_t i = 0; i < list->count; i++) {
        const struct listed_event *event = &list->events[i];

        if (event->part_count == 1 && list->terms[event->parts[0].term].alias == alias)
            return event;
    }
    return NULL;
}

void event_list_truncate(struct event_list *list, uint32_t count)
{
    for (; list->count > count; list->count--) {
        free(list->events[list->count - 1].label);
        free(list->events[list->count - 1].unavailable);
    }
    /* Terms are numbered in the order of their first use. */
    list->term_count = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        for (uint32_t part = 0; part < list->events[i].part_count; part++)
            list->term_count += list->events[i].parts[part].term == list->term_count;
    }
}

void event_list_free(struct event_list *list)
{
    event_list_truncate(list, 0);
    free(list->events);
    free(list->terms);
    *list = (struct event_list){
        .core = list->core, .domain = list->domain, .preset_table = list->preset_table};
}
