/* Parses an event's expression. Its operators are also parts of names: the hyphen of perf's
 * cache-misses, and the slashes of cpu/event=0xd1/. A constant may look like nanoBench's 51.01. */
#include "expression.h"

#include "preset.h"
#include "text/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#define BLANKS " \t"
#define ENDS_NAME BLANKS "+*/(),{}"
#define PRESET_DEPTH_MAX 2 /* a preset may be defined by other presets */
#define BRACKET_DEPTH_MAX 16

struct parser {
    const struct vocabulary *vocabulary;
    struct expression *out;
    struct rdpmc_error *error;
    const char *text, *at;
    uint32_t presets, brackets; /* how deep it is in each */
    bool may_have_label;
    int32_t weight;  /* that a preset has given its next term */
    bool is_formula; /* the text is more than a sum, outside its presets */
};

struct name {
    char text[EVENT_TEXT_MAX + 1];
};

static struct name name_of(const char *start, size_t length)
{
    struct name name;

    snprintf(name.text, sizeof name.text, "%.*s", (int)length, start);
    return name;
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static bool is_one_of(char character, const char *characters)
{
    return character && strchr(characters, character);
}

static bool is_preset(const char *name)
{
    return !strncasecmp(name, "PAPI_", 5);
}

static bool is_event(const struct vocabulary *vocabulary, const char *text, size_t length)
{
    if (is_preset(text))
        return !memchr(text, '-', length);
    return term_exists(name_of(text, length).text, vocabulary->core);
}

/* Of the decimal number that the text starts with; 0 if there is none, or if a name goes on. */
static size_t number_length(const char *text)
{
    char *end;

    if (!is_one_of(*text, G_CSET_DIGITS ".") || is_one_of(text[1], "xX"))
        return 0;
    g_ascii_strtod(text, &end);
    return !*end || is_one_of(*end, ENDS_NAME "-") ? (size_t)(end - text) : 0;
}

/* Of PMU/FIELDS/MODIFIERS; 0 if the text starts otherwise, or if its slash divides. */
static size_t pmu_spelling_length(const struct vocabulary *vocabulary, const char *text)
{
    const size_t prefix = g_str_has_prefix(text, COMPONENT_PREFIX) ? strlen(COMPONENT_PREFIX) : 0;
    const size_t word = prefix + strspn(text + prefix, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");

    if (!g_ascii_isalpha(*text) || text[word] != '/' || is_event(vocabulary, text, word))
        return 0;

    const char *closing = strchrnul(text + word + 1, '/'), *modifiers = closing + (*closing != 0);
    const size_t length = strcspn(modifiers, ENDS_NAME "-");
    const bool is_pmu = g_regex_match_simple("^cpu(_core|_atom|_lowpower)?/", text + prefix,
                                             G_REGEX_CASELESS | G_REGEX_RAW, 0) ||
                        (*closing && strspn(modifiers, ":ukUK") == length);
    return is_pmu ? (size_t)(modifiers - text) + length : 0;
}

/* The longest start of the text, of at most `most` characters, that is an event; else 0. */
static size_t event_length(const struct vocabulary *vocabulary, const char *text, size_t most)
{
    const size_t whole = strcspn(text, ENDS_NAME);

    for (size_t length = MIN(MIN(whole, most), RDPMC_NAME_MAX); length > 0; length--) {
        if ((length == whole || text[length] == '-') && is_event(vocabulary, text, length))
            return length;
    }
    return 0;
}

bool expression_starts(const char *text, const struct vocabulary *vocabulary)
{
    return *text == '(' || number_length(text) || pmu_spelling_length(vocabulary, text) ||
           event_length(vocabulary, text, SIZE_MAX);
}

/* A hyphen subtracts only if the whole is no name, and what stands on each side of it is. */
static size_t name_length(const struct vocabulary *vocabulary, const char *text)
{
    const size_t spelling = pmu_spelling_length(vocabulary, text), whole = strcspn(text, ENDS_NAME);

    if (spelling || !memchr(text, '-', whole))
        return spelling ? spelling : whole;
    for (size_t length = whole + 1; (length = event_length(vocabulary, text, length - 1));) {
        if (length + 1 >= whole || expression_starts(text + length + 1, vocabulary))
            return length;
    }
    return *text == '-' ? 0 : whole;
}

static int refuse(const struct parser *parser, const char *cause)
{
    return rdpmc_fail(parser->error, -EINVAL, "event '%.200s': %s", parser->text, cause);
}

static int add_step(const struct parser *parser, struct formula_step step)
{
    struct formula *formula = &parser->out->formula;

    if (formula->count == FORMULA_STEPS_MAX)
        return refuse(parser,
                      "it has more than " G_STRINGIFY(FORMULA_OPERANDS_MAX) " terms and constants");
    formula->steps[formula->count++] = step;
    return 0;
}

/* 1 if the number that comes next is a constant, and 0 if it is nanoBench's EVENT.UMASK. That has
 * two digits after the point, and two or three before it. */
static int is_constant(const struct parser *parser, size_t length)
{
    const char *before = parser->at, after = *skip_blanks(parser->at + length);
    const size_t whole = strspn(parser->at, G_CSET_DIGITS);
    const bool is_code = (whole == 2 || whole == 3) && length == whole + 3;
    const struct name name = name_of(parser->at, length);
    struct rdpmc_error ignored;
    struct term term;

    /* A file may hold codes that only another core has. */
    const int status = term_parse_as_papi(&term, name.text, parser->vocabulary->core,
                                          parser->vocabulary->domain, &ignored);
    if (status && !(status == -EOPNOTSUPP && is_code))
        return 1;
    while (before > parser->text && is_one_of(before[-1], BLANKS))
        before--;

    const bool is_first = before == parser->text;
    const bool scales = is_one_of(after, "*/") || (!is_first && is_one_of(before[-1], "*/"));
    if (scales != is_code || (is_first && !is_one_of(after, "+-*/")))
        return scales;
    refuse(parser, text_printf("%s may be a number or nanoBench's code of an event", name.text));
    return rdpmc_advise(parser->error, "write %se+0 for the number, or %s:u for the event",
                        name.text, name.text);
}

static int parse_constant(struct parser *parser, size_t length)
{
    const double constant = g_ascii_strtod(parser->at, NULL);

    parser->at += length;
    parser->weight = parser->presets ? (int32_t)constant : 1;
    parser->is_formula = true;
    return isfinite(constant) ? add_step(parser, (struct formula_step){STEP_CONSTANT, constant})
                              : refuse(parser, "a constant is too large");
}

static int add_term(struct parser *parser, const char *name, int32_t sign)
{
    struct expression *out = parser->out;

    if (out->count == EVENT_PARTS_MAX)
        return refuse(parser, "it has more than " G_STRINGIFY(EVENT_PARTS_MAX) " terms");

    /* A preset is what PAPI would program. */
    const int status = (parser->presets || parser->vocabulary->as_papi
                            ? term_parse_as_papi
                            : term_parse)(&out->terms[out->count], name, parser->vocabulary->core,
                                          parser->vocabulary->domain, parser->error);
    if (status)
        return status;
    out->weights[out->count++] = sign * parser->weight;
    parser->weight = 1;
    return add_step(parser, (struct formula_step){.kind = STEP_TERM});
}

/* NOLINTBEGIN(misc-no-recursion): to PRESET_DEPTH_MAX and BRACKET_DEPTH_MAX */

static int parse_chain(struct parser *parser, const char *operators, int32_t sign);

static int add_preset(const struct parser *parser, const char *name, int32_t sign)
{
    struct parser inner = *parser;
    struct name definition;
    const int status =
        preset_expand(parser->vocabulary->preset_table, name, parser->vocabulary->core,
                      definition.text, sizeof definition.text, parser->error);

    inner.text = inner.at = definition.text;
    inner.presets++;
    return status ? status : parse_chain(&inner, "+-", sign);
}

static int parse_name(struct parser *parser, int32_t sign)
{
    const size_t length = name_length(parser->vocabulary, parser->at);
    const struct name name = name_of(parser->at, length);

    if (*parser->at == '{')
        return refuse(parser, "a group in braces is allowed only in --events, and not inside a "
                              "formula or another group");
    if (!length && !is_one_of(*skip_blanks(parser->text), "+-*/()") && parser->at == parser->text)
        return rdpmc_fail(parser->error, -EINVAL, "an event name is empty");
    if (!length)
        return refuse(parser, "+, -, * and / need an event or a constant on each side");
    parser->at += length;

    const int status = is_preset(name.text) && parser->presets < PRESET_DEPTH_MAX
                           ? add_preset(parser, name.text, sign)
                           : add_term(parser, name.text, sign);
    if (status != -EOPNOTSUPP && !(status == -ENOENT && parser->presets))
        return status;
    parser->out->lacking = *parser->error;
    return 0;
}

static int parse_brackets(struct parser *parser, int32_t sign)
{
    if (parser->brackets++ == BRACKET_DEPTH_MAX)
        return refuse(parser,
                      "its brackets nest more than " G_STRINGIFY(BRACKET_DEPTH_MAX) " deep");
    parser->at++;

    const int status = parse_chain(parser, "+-", sign);
    if (status)
        return status;
    parser->at = skip_blanks(parser->at);
    if (*parser->at != ')')
        return refuse(parser, "a bracket is not closed");
    parser->at++;
    parser->brackets--;
    return 0;
}

static int parse_operand(struct parser *parser, int32_t sign)
{
    parser->at = skip_blanks(parser->at);
    if (*parser->at == '(')
        return parse_brackets(parser, sign);

    const size_t length = number_length(parser->at);
    const int constant = length ? is_constant(parser, length) : 0;
    if (constant < 0)
        return constant;
    return constant ? parse_constant(parser, length) : parse_name(parser, sign);
}

static bool starts_label(const struct parser *parser, const char *symbol)
{
    return parser->may_have_label && !parser->brackets && symbol > parser->at && symbol[1] &&
           !is_one_of(symbol[1], BLANKS);
}

/* A sum of products, or a product of operands, from left to right. */
static int parse_chain(struct parser *parser, const char *operators, int32_t sign)
{
    for (char pending = '\0';;) {
        int status = *operators == '+' ? parse_chain(parser, "*/", pending == '-' ? -sign : sign)
                                       : parse_operand(parser, sign);

        if (!status && pending)
            status = add_step(parser, (struct formula_step){.kind = pending});

        const char *next = skip_blanks(parser->at);
        if (status || !is_one_of(*next, operators) || starts_label(parser, next))
            return status;
        pending = *next;
        parser->is_formula |= *operators == '*';
        parser->at = next + 1;
    }
}

/* NOLINTEND(misc-no-recursion) */

int expression_parse(struct expression *expression, const char *text, bool may_have_label,
                     const struct vocabulary *vocabulary, struct rdpmc_error *error)
{
    struct parser parser = {vocabulary, expression, error,          text, text,
                            0,          0,          may_have_label, 1,    false};

    *expression = (struct expression){.count = 0};

    const int status = parse_chain(&parser, "+-", 1);
    expression->length = (size_t)(parser.at - text);
    if (expression->length > EVENT_TEXT_MAX)
        return rdpmc_fail(error, -EINVAL, "an event has more than %d characters", EVENT_TEXT_MAX);
    if (status)
        return status;
    if (*skip_blanks(parser.at) == ')')
        return refuse(&parser, "a bracket is not opened");
    if (!expression->count && !expression->lacking.code)
        return refuse(&parser, text_printf("%.*s is only a number", (int)expression->length, text));
    if (!parser.is_formula)
        expression->formula.count = 0;
    text = skip_blanks(text);
    expression->is_one_name = text + name_length(vocabulary, text) == parser.at;
    return 0;
}
