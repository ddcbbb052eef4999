/* The events that a user asked for: each an expression of terms, under a label of its own. */
#include "event_list.h"

#include "papi_component/events/parse.h"

#include <errno.h>

#define BLANKS " \t"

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

static bool are_the_same(const struct listed_event *a, const struct listed_event *b)
{
    bool same = a->unavailable == b->unavailable && a->part_count == b->part_count &&
                a->formula.count == b->formula.count;

    for (uint32_t i = 0; same && i < a->part_count; i++)
        same = a->parts[i].term == b->parts[i].term && a->parts[i].weight == b->parts[i].weight;
    for (uint32_t i = 0; same && i < a->formula.count; i++)
        same = a->formula.steps[i].kind == b->formula.steps[i].kind &&
               a->formula.steps[i].constant == b->formula.steps[i].constant;
    return same;
}

struct vocabulary event_list_vocabulary(const struct event_list *list)
{
    return (struct vocabulary){list->core, list->domain, list->preset_table, list->as_papi};
}

int event_list_parse(const struct event_list *list, struct expression *expression, const char *text,
                     struct rdpmc_error *error)
{
    const struct vocabulary vocabulary = event_list_vocabulary(list);

    return expression_parse(expression, text, false, &vocabulary, error);
}

int event_list_append(struct event_list *list, const struct expression *expression,
                      const char *label, struct rdpmc_error *error)
{
    struct listed_event event = {text_intern(label), .is_one_name = expression->is_one_name};

    if (expression->lacking.code)
        event.unavailable = text_keep(rdpmc_error_message(&expression->lacking).text);
    else
        event.formula = expression->formula;
    for (uint32_t i = 0; !event.unavailable && i < expression->count; i++)
        event.parts[event.part_count++] =
            (struct event_part){intern_term(list, &expression->terms[i]), expression->weights[i]};

    const struct listed_event *known = list_items(list->events);
    for (size_t left = list_count(list->events); left > 0; left--, known++) {
        if (known->label != event.label)
            continue;
        if (are_the_same(known, &event))
            return 0;
        rdpmc_error_set(error, -EINVAL, "two different events have the label '%.200s'", label);
        return rdpmc_advise(error, "give each a label of its own");
    }
    if (list_count(list->events) == EVENTS_MAX)
        return rdpmc_fail(error, -EINVAL, "a run takes at most %d events", EVENTS_MAX);
    list_add(list->events, event);
    return 0;
}

/* Moves `text` on to the end, or to one of `separators`. Without a label, its text and `suffix` are
 * one. */
static int add_next(struct event_list *list, const char **text, const char *separators,
                    const char *label, const char *suffix, struct rdpmc_error *error)
{
    const char *start = *text + strspn(*text, BLANKS);
    struct expression expression;
    const int status = event_list_parse(list, &expression, start, error);

    if (status)
        return status;

    const char *written = text_printf("%.*s", (int)expression.length, start);
    *text = start + expression.length + strspn(start + expression.length, BLANKS);
    if (!strchr(separators, **text))
        return rdpmc_fail(error, -EINVAL,
                          "event '%.200s': '%.200s' follows without a comma or an operator",
                          written, *text);
    for (uint32_t i = 0; *suffix && i < expression.count; i++) {
        if (expression.terms[i].event.domain != list->domain)
            return rdpmc_fail(error, -EINVAL, "event '%.200s': its domain is not its group's, %s",
                              written, suffix);
    }
    return event_list_append(list, &expression, label ? label : text_join(written, "", suffix),
                             error);
}

int event_list_add(struct event_list *list, const char *expression, const char *label,
                   struct rdpmc_error *error)
{
    return add_next(list, &expression, "", label, "", error);
}

/* `suffix` follows the closing brace. */
static int read_group_domain(enum rdpmc_domain *domain, const char *suffix,
                             struct rdpmc_error *error)
{
    if (!*suffix)
        return 0;
    if (*suffix == ':' && rdpmc_event_check_modifiers(suffix + 1, error))
        return -EINVAL;
    if (*suffix != ':' || !suffix[1] || suffix[1 + strspn(suffix + 1, "ukUK")])
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%.60s' is not a modifier", suffix),
                            "use :u, :k or :uk");
    *domain = (strpbrk(suffix, "uU") ? RDPMC_DOMAIN_USER : 0) |
              (strpbrk(suffix, "kK") ? RDPMC_DOMAIN_KERNEL : 0);
    return 0;
}

/* Moves `text` from the opening brace to the comma after the group, or to the end. */
static int add_group(struct event_list *list, const char **text, struct rdpmc_error *error)
{
    const size_t events = list_count(list->events), terms = list_count(list->terms);
    const char *at = *text, *closing = strchr(at, '}');
    const enum rdpmc_domain usual = list->domain;

    if (!closing)
        return rdpmc_fail(error, -EINVAL, "group '%.200s': its brace is not closed", at);
    *text = strchrnul(closing, ',');

    g_autofree char *suffix = g_strstrip(g_strndup(closing + 1, (gsize)(*text - closing - 1)));
    const char *group = text_printf("%.*s", (int)(*text - at), at);
    int status = read_group_domain(&list->domain, suffix, error);
    if (status)
        return rdpmc_wrap(error, status, "group '%.200s': %s", group, error->cause);
    while (!status && at < closing) {
        at++;
        status = add_next(list, &at, ",}", NULL, suffix, error);
    }
    list->domain = usual;

    bool is_all_new = terms < list_count(list->terms);
    for (size_t i = events; i < list_count(list->events); i++) {
        struct listed_event *event = &list_items(list->events)[i];

        event->group = group;
        for (uint32_t part = 0; part < event->part_count; part++)
            is_all_new &= event->parts[part].term >= terms;
    }
    /* If it shares a term with an earlier event, its best chance is to join that pass. */
    if (is_all_new)
        list_items(list->terms)[terms].starts_pass = true;
    return status;
}

int event_list_add_all(struct event_list *list, const char *text, struct rdpmc_error *error)
{
    for (;; text++) {
        text += strspn(text, BLANKS);

        const int status = *text == '{' ? add_group(list, &text, error)
                                        : add_next(list, &text, ",", NULL, "", error);
        if (status || !*text)
            return status;
    }
}

double event_value(const struct listed_event *event, const double *parts)
{
    double sum = 0;

    if (event->formula.count)
        return formula_value(&event->formula, parts);
    for (uint32_t i = 0; i < event->part_count; i++)
        sum += event->parts[i].weight * parts[i];
    return sum;
}

const struct listed_event *event_list_find(const struct event_list *list, enum rdpmc_alias alias)
{
    LIST_FOR_EACH (event, list->events) {
        if (event_is_single(event) && event_term(list, event, 0)->alias == alias)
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
