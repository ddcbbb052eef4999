/* Whatever follows an event is its label, so a slip there would count another event in silence. */
#include "label.h"

#include "likwid_name.h"
#include "papi_component/events/parse.h"

#include <errno.h>

#define OPENERS "([{\"'"

int label_check_text(const char *label, struct rdpmc_error *error)
{
    if (strlen(label) > EVENT_LABEL_MAX)
        return rdpmc_fail(error, -EINVAL, "the label is longer than %d bytes", EVENT_LABEL_MAX);
    if (!g_utf8_validate(label, -1, NULL))
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "the label is not UTF-8"),
                            "save the file as UTF-8");
    for (; *label; label++) {
        if ((uint8_t)*label < ' ' || *label == '\x7f')
            return rdpmc_fail(error, -EINVAL, "the label holds the control character 0x%02x",
                              *label);
    }
    return 0;
}

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A sign of any kind, and then an operand: -STORES, an en dash and STORES, x 2, or a comma and
 * STORES. A word in capitals or with an underscore may be a misspelt one. */
static bool goes_on_computing(const char *label, const struct vocabulary *vocabulary)
{
    const char *operand = label + (matches("^[xX] ?[0-9.]+( |$)", label) ? 1 : 0);

    while (*operand && *operand != ' ' && !strchr(OPENERS, *operand) &&
           !g_unichar_isalnum(g_utf8_get_char(operand)))
        operand = g_utf8_next_char(operand);
    if (operand == label)
        return false;
    operand += *operand == ' ';
    return expression_starts(operand, vocabulary) || matches("^([A-Z0-9]{4,}( |$)|\\w+_)", operand);
}

/* :k, .CMSK=1, or the u of cpu/.../u */
static bool goes_on_modifying(const char *label)
{
    return matches("^([:.,/] ?([ukUK]{1,2}( |$)|\\w+=)|(u|k|uk|ku)$|(?i:cmask|cmsk|umask)=)",
                   label);
}

static bool is_code(const struct term *term)
{
    return term->event.kind == RDPMC_EVENT_RAW && !term->finding.name &&
           rdpmc_alias_named(term->name) == RDPMC_ALIAS_COUNT;
}

static bool has_small_letters(const char *text)
{
    return strpbrk(text, G_CSET_a_2_z);
}

/* As in "LOADS STORES". Not so for a name after a code, which is nanoBench's label; for small
 * letters after capitals, as in "BR_INST_RETIRED.CONDITIONAL branches"; or for a word such as L1D,
 * which libpfm4 completes. */
static bool is_another_event(const char *word, const struct term *first,
                             const struct vocabulary *vocabulary)
{
    struct rdpmc_error ignored;
    struct term other;

    if (is_code(first)
            ? !matches("^(r[0-9a-f]+|0x\\w+|[0-9A-F]+\\.[0-9A-F]{2})\\b|/", word)
            : has_small_letters(word) != has_small_letters(first->name) && !strpbrk(word, "./"))
        return false;
    return term_parse(&other, word, vocabulary->core, vocabulary->domain, &ignored) == 0 &&
           (!other.finding.name || strpbrk(word, "_.:")) &&
           (other.raw ? other.raw != first->raw : other.event.config != first->event.config);
}

/* A plain word in small letters may start a phrase, as in "loads that missed". */
static bool starts_with_event(const char *label, const struct term *first,
                              const struct vocabulary *vocabulary)
{
    g_auto(GStrv) words = g_strsplit(label, " ", -1);

    for (char **word = words; *word && is_another_event(*word, first, vocabulary); word++) {
        if (!word[1] || (*word)[strspn(*word, G_CSET_a_2_z)])
            return true;
    }
    return false;
}

int label_check_meaning(const char *line, const struct expression *event,
                        const struct vocabulary *vocabulary, struct rdpmc_error *error)
{
    const char *label = line + event->length + 1;
    const struct term *first = event->count == 1 && !event->formula.count ? event->terms : NULL;

    if (goes_on_computing(label, vocabulary) || goes_on_modifying(label))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL,
                            "'%.60s' may be part of the event or the start of its label", label),
            "write +, -, * or / with a blank on each side, and a modifier without one; or start "
            "the label with a word");
    if (first && likwid_is_core_counter(first->name) && !strchr(label, ' ') &&
        matches("^[A-Z0-9]+_[A-Z0-9_]+$|^\\w+\\.[\\w.]+$", label))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL,
                            "'%s %.60s' may be a line of a LIKWID group, or a bare counter and its "
                            "label",
                            first->name, label),
            "write %.60s:%s for the event, or ECX=%u for the counter", label, first->name,
            (unsigned)first->event.config);
    if (matches("^(PAPI_\\w+) (?!\\1\\b)PAPI_", line) ||
        (first && first->event.kind != RDPMC_EVENT_BARE &&
         starts_with_event(label, first, vocabulary)))
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL,
                                            "'%.60s' may be another event or the label of %.*s",
                                            label, (int)event->length, line),
                            "write one event per line, or choose another label");
    return 0;
}
