/* The file is an array's initialiser, so it is read as a compiler would. */
#include "quoted_list.h"

#include <errno.h>

static const char *after_gap(const char *text)
{
    for (;;) {
        const gunichar character = g_utf8_get_char_validated(text, -1);

        if (g_unichar_validate(character) && g_unichar_isspace(character))
            text = g_utf8_next_char(text);
        else if (g_str_has_prefix(text, "//"))
            text += strcspn(text, "\r\n");
        else if (g_str_has_prefix(text, "/*") && strstr(text + 2, "*/"))
            text = strstr(text + 2, "*/") + 2;
        else
            return text;
    }
}

bool quoted_list_starts(const char *text)
{
    return *after_gap(text) == '"';
}

/* Moves `text` past the name and its comma; on an error, to where that is. */
static int add_name(struct event_list *list, const char **text, struct rdpmc_error *error)
{
    const char *name = *text + 1;
    const int length = (int)strcspn(name, "\"\r\n");

    if (**text != '"' || name[length] != '"')
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%.*s' is not a name in quotes",
                                            (int)MIN(strcspn(*text, "\r\n"), 60), *text),
                            "write each event as in \"PAPI_L1_DCM\",");
    if (event_list_add(list, text_printf("%.*s", length, name), NULL, error))
        return error->code;

    const char *next = after_gap(name + length + 1);
    if (*next && *next != ',')
        return rdpmc_fail(error, -EINVAL, "a comma is missing after \"%.*s\"", length, name);
    *text = after_gap(next + (*next == ','));
    return 0;
}

int quoted_list_parse(struct event_list *list, const char *text, struct rdpmc_error *error)
{
    for (const char *next = after_gap(text); *next;) {
        uint32_t line = 1;

        if (!add_name(list, &next, error))
            continue;
        for (; text < next; text++)
            line += *text == '\n' || (*text == '\r' && text[1] != '\n');
        return rdpmc_wrap(error, error->code, "line %u: %s", line, error->cause);
    }
    return 0;
}
