/* Event files: nanoBench's format, or one name a line. */
#include "event_file.h"

#include "text/text_file.h"

#include <errno.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0"

/* Cuts the comment, and leaves single spaces between the words and none at the ends. */
static void tidy(char *line)
{
    char *out = line;
    bool gap = false;

    for (const char *in = line; *in && *in != '#'; in++) {
        const bool no_break = !strncmp(in, NO_BREAK_SPACE, 2);

        if (no_break || strchr(" \t\f\v", *in)) {
            gap = out > line;
            in += no_break;
            continue;
        }
        if (gap)
            *out++ = ' ';
        gap = false;
        *out++ = *in;
    }
    *out = '\0';
}

static int check_label(const char *label, struct rdpmc_error *error)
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

static int parse_line(struct event_list *list, char *line, struct rdpmc_error *error)
{
    struct expression expression;

    tidy(line);
    if (!*line)
        return 0;

    const int status = event_list_parse(list, &expression, line, true, error);
    if (status)
        return status;

    const char *rest = line + expression.length;
    if (*rest && *rest != ' ')
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "'%.200s' follows the event", rest),
                            "write one event a line, and a blank before its label");
    if (*rest && check_label(rest + 1, error))
        return -EINVAL;
    return event_list_append(list, &expression, *rest ? rest + 1 : line, error);
}

int event_file_parse(struct event_list *list, char *text, struct rdpmc_error *error)
{
    bool has_event = false;

    for (uint32_t number = 1; *text; number++) {
        char *line = text, *end = text + strcspn(text, "\r\n");

        text = end + (*end != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';

        const int status = parse_line(list, line, error);
        if (status)
            return rdpmc_wrap(error, status, "line %u: %s", number, error->cause);
        has_event |= *line != '\0';
    }
    return has_event ? 0 : rdpmc_fail(error, -EINVAL, "it lists no event");
}

int event_file_read(struct event_list *list, const char *path, struct rdpmc_error *error)
{
    g_autofree char *text = NULL;
    int status = text_file_read(&text, path, EVENT_FILE_BYTES_MAX, error);

    if (!status)
        status = event_file_parse(list, text, error);
    return status ? rdpmc_wrap(error, status, "%s: %s", path, error->cause) : 0;
}
