/* Chooses the format, renders a report in memory, and hands it to its destination whole. */
#include "output.h"

#include "destination.h"
#include "view.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* The linker gathers what FORMAT declares. */
extern const struct format *const __start_formats[], *const __stop_formats[];

static const struct format *find_format(const char *name)
{
    for (const struct format *const *format = __start_formats; format < __stop_formats; format++) {
        if (!strcasecmp(name, (*format)->name) ||
            ((*format)->alias && !strcasecmp(name, (*format)->alias)))
            return *format;
    }
    return NULL;
}

const char *output_format_names(void)
{
    const char *names = "";

    for (const struct format *const *format = __start_formats; format < __stop_formats; format++)
        names = text_join(names, " ", (*format)->name);
    return names;
}

int output_prepare(struct output *output, const char *format, const char *path,
                   struct rdpmc_error *error)
{
    const char *extension = path ? strrchr(basename(path), '.') : NULL;

    output->path = NULL;
    output->format = find_format(format ? format : extension ? extension + 1 : "");
    if (!output->format && format)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "unknown format '%.100s'", format),
                            "use one of: %s", output_format_names());
    if (!output->format)
        output->format = find_format("table");
    if (path && !*path)
        return rdpmc_advise(rdpmc_error_set(error, -EINVAL, "--output is empty"),
                            "name a file, or - for standard output");
    if ((path && strcmp(path, "-") != 0 && destination_expand(&output->path, path, error)) ||
        destination_check(output->path, error))
        return error->code;
    return output->format->check ? output->format->check(error) : 0;
}

static bool wants_colour(const struct output *output)
{
    const char *terminal = g_getenv("TERM");

    return !output->path && isatty(STDOUT_FILENO) && text_is_empty(g_getenv("NO_COLOR")) &&
           terminal && strcmp(terminal, "dumb") != 0;
}

int output_write(const struct output *output, struct result *const *results, size_t count,
                 struct rdpmc_error *error)
{
    const struct format *format = output->format;
    struct page page = {.detail = output->detail  ? DETAIL_SHOWN
                                  : format->folds ? DETAIL_FOLDED
                                                  : DETAIL_OMITTED};
    g_autoptr(GString) out = g_string_new("");

    if (format->draws_page)
        view_draw(&page, results[0]);

    const int status =
        format->write(&(struct rendering){out, results, count, &page, wants_colour(output)}, error);
    page_free(&page);
    return status ? status : destination_write(output->path, out, error);
}
