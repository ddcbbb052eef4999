/* Reads UTF-8, or the UTF-16 with a byte-order mark that Windows writes. */
#include "text_file.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>

#define UTF8_MARK "\xef\xbb\xbf"

static int decode(char **text, const GString *bytes, struct rdpmc_error *error)
{
    const size_t mark = g_str_has_prefix(bytes->str, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    gsize length = bytes->len - mark;

    if (g_str_has_prefix(bytes->str, "\xff\xfe") || g_str_has_prefix(bytes->str, "\xfe\xff"))
        *text = g_convert(bytes->str, (gssize)bytes->len, "UTF-8", "UTF-16", NULL, &length, NULL);
    else
        *text = g_strdup(bytes->str + mark);
    if (*text && strlen(*text) == length)
        return 0;
    rdpmc_error_set(error, -EINVAL, "%s",
                    *text ? "it holds NUL bytes, so it is not text" : "it is not valid UTF-16");
    g_clear_pointer(text, g_free);
    return rdpmc_advise(error, "save it as UTF-8");
}

int text_stream_read(char **text, FILE *stream, size_t bytes_max, struct rdpmc_error *error)
{
    g_autoptr(GString) bytes = g_string_new("");
    struct stat file;
    char block[BUFSIZ];
    size_t size = fstat(fileno(stream), &file) ? 0 : (size_t)file.st_size;

    while (size <= bytes_max && !feof(stream)) {
        g_string_append_len(bytes, block, (gssize)fread(block, 1, sizeof block, stream));
        if (ferror(stream))
            return rdpmc_fail(error, -EINVAL, "%s", strerror(errno));
        size = bytes->len;
    }
    if (size > bytes_max)
        return rdpmc_fail(error, -EINVAL, "it is larger than the limit of %zu MiB",
                          bytes_max >> 20);
    return decode(text, bytes, error);
}

int text_file_read(char **text, const char *path, size_t bytes_max, struct rdpmc_error *error)
{
    FILE *stream = fopen(path, "re");

    if (!stream)
        return rdpmc_fail(error, -EINVAL, "%s", strerror(errno));

    const int status = text_stream_read(text, stream, bytes_max, error);
    fclose(stream);
    return status;
}
