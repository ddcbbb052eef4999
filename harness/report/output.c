/* Chooses the format, renders a report in memory, and hands it to its destination whole. */
#include "output.h"

#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "destination.h"
#include "document.h"
#include "format.h"
#include "gnuplot.h"
#include "saved.h"
#include "survey.h"
#include "view.h"

struct format {
    const char *name, *alias; /* either is also its extension */
    int (*write)(const struct rendering *rendering);
    bool draws_page;
};

/* The first is the default. */
static const struct format formats[] = {
    {"table", "txt", format_table, true}, {"csv", "csv", format_csv, false},
    {"json", "json", format_json, false}, {"md", "markdown", format_markdown, true},
    {"html", "htm", format_html, true},   {"svg", "svg", format_svg, true},
};

#define FORMAT_COUNT (sizeof formats / sizeof *formats)

int64_t output_rank(void)
{
    /* MPI's come first: under mpirun in a batch job, every rank inherits one SLURM_PROCID. */
    static const char *const variables[] = {
        "OMPI_COMM_WORLD_RANK", "MV2_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK",
        "PALS_RANKID",          "SLURM_PROCID",
    };

    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        const char *text = getenv(variables[i]);
        const size_t digits = text ? strspn(text, "0123456789") : 0;

        if (digits > 0 && digits < 19 && !text[digits])
            return strtoll(text, NULL, 10);
    }
    return -1;
}

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        if (strcasecmp(name, formats[i].name) == 0 || strcasecmp(name, formats[i].alias) == 0)
            return &formats[i];
    return NULL;
}

static int refuse_format(const char *name, struct rdpmc_error *error)
{
    rdpmc_error_format(error, "unknown format '%.100s'; use one of:", name);
    for (size_t i = 0; i < FORMAT_COUNT; i++)
        rdpmc_error_format(error, "%s %s", error->text, formats[i].name);
    return -EINVAL;
}

int output_prepare(struct output *output, const char *format, const char *path,
                   struct rdpmc_error *error)
{
    const char *extension = path ? strrchr(basename(path), '.') : NULL;
    int status = 0;

    output->path[0] = '\0';
    output->format = find_format(format ? format : extension ? extension + 1 : "");
    if (!output->format && format)
        return refuse_format(format, error);
    if (!output->format)
        output->format = &formats[0];

    if (path && !*path)
        return rdpmc_fail(error, -EINVAL,
                          "--output is empty; name a file, or - for standard output");
    if (path && strcmp(path, "-") != 0)
        status = destination_expand(output->path, path, output_rank(), error);
    if (status == 0)
        status = destination_check(output->path, error);
    if (status != 0 || output->format->write != format_svg)
        return status;

    /* Without gnuplot this format has nothing to give, and the measurement would be lost. */
    char *nothing = gnuplot_run("", error);
    status = nothing ? 0 : rdpmc_fail(error, -ENOENT, "cannot write SVG: %s", error->text);
    free(nothing);
    return status;
}

static bool wants_colour(const struct output *output)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

    return !*output->path && isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
           strcmp(terminal, "dumb") != 0;
}

/* A report in the making. */
struct draft {
    FILE *stream;
    char *bytes;
    size_t length;
    locale_t locale, callers_locale;
};

static int draft_open(struct draft *draft)
{
    /* Text is UTF-8 and numbers have a decimal point, whatever the user's locale. */
    *draft = (struct draft){.locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL)};
    if (!draft->locale)
        draft->locale = newlocale(LC_CTYPE_MASK, "C", NULL);
    draft->callers_locale = uselocale(draft->locale);
    draft->stream = open_memstream(&draft->bytes, &draft->length);
    return draft->stream ? 0 : -ENOMEM;
}

/* Writes the draft if `status` is 0, and releases it. */
static int draft_close(struct draft *draft, int status, const struct output *output,
                       struct rdpmc_error *error)
{
    if (draft->stream) {
        const bool complete = !ferror(draft->stream);

        if ((fclose(draft->stream) != 0 || !complete) && status == 0)
            status = -ENOMEM;
    }
    uselocale(draft->callers_locale);
    if (draft->locale)
        freelocale(draft->locale);

    if (status == 0)
        status = destination_write(output->path, draft->bytes, draft->length, error);
    else if (status == -ENOMEM)
        rdpmc_error_format(error, "cannot make the report: out of memory");
    free(draft->bytes);
    return status;
}

static int render(FILE *stream, const struct output *output, json_t *document,
                  struct rdpmc_error *error)
{
    struct page page = {0};
    const struct rendering rendering = {stream, document, &page, wants_colour(output), error};

    if (output->format->draws_page && !view_find(document))
        return rdpmc_fail(error, -EINVAL, "the command '%s' has no report; use --format json",
                          document_command(document));
    if (output->format->draws_page)
        view_draw(&page, document);

    int status = page.arena.failed ? -ENOMEM : output->format->write(&rendering);
    if (page.arena.failed)
        status = -ENOMEM;
    arena_free(&page.arena);
    return status;
}

int output_write(const struct output *output, json_t *document, struct rdpmc_error *error)
{
    struct draft draft;
    int status = draft_open(&draft);

    if (status == 0)
        status = render(draft.stream, output, document, error);
    return draft_close(&draft, status, output, error);
}

static int render_one(FILE *stream, const struct output *output, const char *path,
                      struct rdpmc_error *error)
{
    json_t *document;
    int status = saved_load(&document, path, output->format->write == format_json, error);

    if (status == 0)
        status = render(stream, output, document, error);
    json_decref(document);
    return status;
}

static int render_many(FILE *stream, const struct output *output, char *const *paths, size_t count,
                       struct rdpmc_error *error)
{
    const bool joins_rows = output->format->write == format_csv;
    struct saved_files files;
    int status = saved_reduce(&files, paths, count, joins_rows, error);

    if (status == 0 && joins_rows) {
        status = sheets_write(stream, files.sheets, count) ? 0 : -ENOMEM;
    } else if (status == 0) {
        json_t *comparison = survey_compare(&files);

        status = comparison ? render(stream, output, comparison, error) : -ENOMEM;
        json_decref(comparison);
    }
    saved_free(&files);
    return status;
}

static int check_inputs(const struct output *output, char *const *paths, size_t count,
                        struct rdpmc_error *error)
{
    struct stat target, input;

    if (count == 0)
        return rdpmc_fail(error, -EINVAL,
                          "report needs a file; save one with --output FILE.json first");
    if (stat(output->path, &target) != 0 || !S_ISREG(target.st_mode))
        return 0;
    for (size_t i = 0; i < count; i++)
        if (stat(paths[i], &input) == 0 && input.st_dev == target.st_dev &&
            input.st_ino == target.st_ino)
            return rdpmc_fail(error, -EINVAL,
                              "%.250s is both read and named by --output, which would replace it; "
                              "choose another name",
                              paths[i]);
    return 0;
}

int output_write_saved(const struct output *output, char *const *paths, size_t count,
                       struct rdpmc_error *error)
{
    struct draft draft;
    int status = check_inputs(output, paths, count, error);

    if (status != 0)
        return status;
    status = draft_open(&draft);
    if (status == 0)
        status = count == 1 ? render_one(draft.stream, output, paths[0], error)
                            : render_many(draft.stream, output, paths, count, error);
    return draft_close(&draft, status, output, error);
}
