/* Event files: nanoBench's format, one name a line, a list in C's syntax, or a group of LIKWID's.
 */
#include "event_file.h"

#include "label.h"
#include "likwid_group.h"
#include "likwid_name.h"
#include "quoted_list.h"
#include "text/text_file.h"

#include <errno.h>
#include <string.h>

/* Of a blank of any kind at the start of the text, which need not be valid UTF-8; else 0. */
static size_t blank_length(const char *text)
{
    const gunichar character = g_utf8_get_char_validated(text, -1);

    if (*text == '\v')
        return 1;
    return g_unichar_validate(character) && g_unichar_isspace(character)
               ? (size_t)(g_utf8_next_char(text) - text)
               : 0;
}

/* Cuts the comment, and leaves single spaces between the words and none at the ends. */
static void tidy(char *line)
{
    char *out = line;
    bool gap = false;

    for (const char *in = line; *in && *in != '#'; in++) {
        const size_t blank = blank_length(in);

        if (blank) {
            gap = out > line;
            in += blank - 1;
            continue;
        }
        if (gap)
            *out++ = ' ';
        gap = false;
        *out++ = *in;
    }
    *out = '\0';
}

static int add_line(struct event_list *list, const char *line, struct rdpmc_error *error)
{
    const struct vocabulary vocabulary = event_list_vocabulary(list);
    struct expression expression;
    const int status = expression_parse(&expression, line, true, &vocabulary, error);

    if (status == -ENOENT &&
        likwid_is_core_counter(text_printf("%.*s", (int)strcspn(line, " "), line)))
        return rdpmc_advise(rdpmc_error_wrap(error, -EINVAL, "%s", error->cause),
                            "if this is a group of LIKWID's, put the line EVENTSET before it");
    if (status)
        return status;

    const char *rest = line + expression.length;
    if (text_equal(rest, ","))
        return event_list_append(list, &expression,
                                 text_printf("%.*s", (int)expression.length, line), error);
    if (*rest && *rest != ' ')
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%.200s' follows the event", rest),
                            "write one event per line, with a space before its label");
    if (*rest && (label_check_text(rest + 1, error) ||
                  label_check_meaning(line, &expression, &vocabulary, error)))
        return -EINVAL;
    return event_list_append(list, &expression, *rest ? rest + 1 : line, error);
}

int event_file_parse(struct event_list *list, char *text, struct rdpmc_error *error)
{
    __attribute__((cleanup(likwid_group_free))) struct likwid_group group = {0};
    bool is_group = false, has_line = false;

    if (quoted_list_starts(text))
        return quoted_list_parse(list, text, error);
    for (uint32_t number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");

        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        tidy(line);
        if (!*line || g_str_has_prefix(line, "//"))
            continue;
        is_group |= !has_line && likwid_group_starts(line);
        has_line = true;

        const int status = is_group ? likwid_group_add_line(&group, list, line, error)
                                    : add_line(list, line, error);
        if (status)
            return rdpmc_wrap(error, status, "line %u: %s", number, error->cause);
    }
    return (is_group ? list_count(group.members) : has_line)
               ? 0
               : rdpmc_fail(error, -EINVAL, "it lists no event");
}

int event_file_read(struct event_list *list, const char *path, struct rdpmc_error *error)
{
    g_autofree char *text = NULL;
    int status = text_file_read(&text, path, EVENT_FILE_BYTES_MAX, error);

    if (!status)
        status = event_file_parse(list, text, error);
    return status ? rdpmc_wrap(error, status, "%s: %s", path, error->cause) : 0;
}
