/* LIKWID's performance groups. A group is written for one CPU and for all its units, so an event
 * that is out of reach here is unavailable, and no error. */
#include "likwid_group.h"

#include "label.h"
#include "likwid_name.h"

#include <errno.h>
#include <strings.h>

#define COUNTER_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:="

static bool starts_with_word(const char *line, const char *word)
{
    return !strncasecmp(line, word, strlen(word)) && strchr(" ", line[strlen(word)]);
}

bool likwid_group_starts(const char *line)
{
    return starts_with_word(line, "SHORT") || starts_with_word(line, "EVENTSET") ||
           starts_with_word(line, "REQUIRE_NOHT") || !strcmp(line, "LUA");
}

static int add_unavailable(struct event_list *list, const char *label, const char *cause,
                           struct rdpmc_error *error)
{
    struct expression none = {.count = 0};

    rdpmc_error_set(&none.lacking, -EOPNOTSUPP, "%s", cause);
    return event_list_append(list, &none, label, error);
}

static void parse_member(struct group_member *member, struct expression *expression,
                         const struct event_list *list, struct rdpmc_error *error)
{
    if (!likwid_is_core_counter(member->counter)) {
        member->unavailable =
            text_printf("LIKWID counts it on %.40s, and rdpmc reads only the core's own counters",
                        member->counter);
        return;
    }

    const int status = event_list_parse(list, expression, member->name, error);
    if (status == -ENOENT)
        member->unavailable = text_printf(
            "neither LIKWID nor any other table has %.*s for %s; is the group for another CPU?",
            (int)strcspn(member->name, ":"), member->name, list->core->name);
    else if (status || expression->lacking.code)
        member->unavailable =
            text_keep(rdpmc_error_message(status ? error : &expression->lacking).text);
}

/* COUNTER[:OPTIONS] NAME. Its label is the name, and the counter too where that is needed. */
static int add_member(struct likwid_group *group, struct event_list *list, const char *line,
                      struct rdpmc_error *error)
{
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    struct expression expression;

    if (g_strv_length(words) != 2 || words[0][strspn(words[0], COUNTER_CHARACTERS)] ||
        words[1][strspn(words[1], G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_[]")] ||
        likwid_is_core_counter(words[1]))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL, "'%.200s' is not a counter and an event", line),
            "write it as in 'PMC0 L1D_REPLACEMENT'");

    struct group_member member = {text_intern(words[0]), text_printf("%s:%s", words[1], words[0]),
                                  NULL};
    LIST_FOR_EACH (earlier, group->members) {
        if (!strcasecmp(earlier->counter, member.counter))
            return rdpmc_fail(error, -EINVAL, "%.60s has an event already", member.counter);
    }

    const char *label =
        likwid_is_core_counter(words[0]) && !strchr(words[0], ':') ? words[1] : member.name;
    if (label_check_text(label, error))
        return error->code;
    parse_member(&member, &expression, list, error);
    list_add(group->members, member);
    return member.unavailable ? add_unavailable(list, label, member.unavailable, error)
                              : event_list_append(list, &expression, label, error);
}

/* A metric may name a counter without the options that it was given. */
static const struct group_member *member_on(const struct likwid_group *group, const char *counter)
{
    LIST_FOR_EACH (member, group->members) {
        if (!strncasecmp(member->counter, counter, strlen(counter)) &&
            strchr(":", member->counter[strlen(counter)]))
            return member;
    }
    return NULL;
}

struct translation {
    GString *text;
    const char *unavailable;
    bool needs_more; /* than events */
};

/* A constant gets an exponent, so that it cannot be taken for nanoBench's code. */
static void translate(struct translation *out, const struct likwid_group *group,
                      const char *formula)
{
    static const char *const variables[] = {"time", "inverseClock", "num_numadomains",
                                            "num_sockets", NULL};

    for (const char *at = formula; *at;) {
        char *end, number[G_ASCII_DTOSTR_BUF_SIZE];
        const char *word = text_printf("%.*s", (int)strspn(at, COUNTER_CHARACTERS), at);
        const struct group_member *member = *word ? member_on(group, word) : NULL;
        const double constant = g_ascii_strtod(at, &end);

        if ((g_ascii_isdigit(*at) || *at == '.') && end > at) {
            g_string_append(out->text, g_ascii_formatd(number, sizeof number, "%.15e", constant));
            at = end;
        } else if (!*word) {
            g_string_append_c(out->text, *at++);
        } else {
            out->needs_more |= g_strv_contains(variables, word);
            g_string_append_printf(out->text, " %s ", member ? member->name : word);
            if (!out->unavailable)
                out->unavailable =
                    member
                        ? member->unavailable
                        : text_printf("its formula has %.60s, which is not a counter of the group",
                                      word);
            at += strlen(word);
        }
    }
}

static bool has_label(const struct event_list *list, const char *label)
{
    LIST_FOR_EACH (event, list->events) {
        if (text_equal(event->label, label))
            return true;
    }
    return false;
}

/* LABEL FORMULA, where the formula has no blanks. LIKWID lets two metrics have one label. */
static int add_metric(const struct likwid_group *group, struct event_list *list, const char *line,
                      struct rdpmc_error *error)
{
    const char *blank = strrchr(line, ' ');
    const char *label = text_printf("%.*s", blank ? (int)(blank - line) : 0, line);
    const bool is_clear =
        blank && !g_regex_match_simple("([ \\d)][-+*/(]|=\\w+[-+*/]|(PMC|FIXC)\\d+\\)*)$", label,
                                       G_REGEX_RAW, 0);
    g_autoptr(GString) text = g_string_new("");
    struct translation formula = {.text = text};
    struct expression expression;

    if (!is_clear || has_label(list, label))
        label = text_printf("%.*s", EVENT_LABEL_MAX, line);
    if (label_check_text(label, error))
        return -EINVAL;
    if (!is_clear)
        return add_unavailable(list, label,
                               "it is not clear where the formula starts; write a label, and then "
                               "the formula without blanks",
                               error);
    translate(&formula, group, blank + 1);
    if (formula.needs_more)
        return 0;
    if (formula.unavailable)
        return add_unavailable(list, label, formula.unavailable, error);
    if (event_list_parse(list, &expression, text->str, error) == 0 &&
        !text->str[expression.length + strspn(text->str + expression.length, " ")])
        return event_list_append(list, &expression, label, error);
    return add_unavailable(
        list, label,
        text_printf("%.200s is not a formula of + - * / and brackets, with up to %d events and %d "
                    "operands",
                    blank + 1, EVENT_PARTS_MAX, FORMULA_OPERANDS_MAX),
        error);
}

int likwid_group_add_line(struct likwid_group *group, struct event_list *list, const char *line,
                          struct rdpmc_error *error)
{
    if (group->section == SECTION_TEXT)
        return 0;
    if (!strcasecmp(line, "EVENTSET"))
        group->section = SECTION_EVENTS;
    else if (!strcasecmp(line, "METRICS"))
        group->section = SECTION_METRICS;
    else if (!strcasecmp(line, "LUA"))
        group->section = SECTION_LUA;
    else if (!strcasecmp(line, "LONG") || g_str_has_prefix(line, "LONG "))
        group->section = SECTION_TEXT;
    else if (group->section == SECTION_EVENTS)
        return add_member(group, list, line, error);
    else if (group->section == SECTION_METRICS)
        return add_metric(group, list, line, error);
    return 0;
}

void likwid_group_free(struct likwid_group *group)
{
    list_free(group->members);
}
