/* A text file as editors save it, read into UTF-8. */
#include "text.h"

#include <errno.h>
#include <iconv.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *bytes, size_t size, const char *mark)
{
    return size >= strlen(mark) && !memcmp(bytes, mark, strlen(mark));
}

/* The length of the result, or -1. */
static ptrdiff_t from_utf16(const char *bytes, size_t size, char *text, size_t room)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    char *in = (char *)bytes, *out = text;

    if (converter == (iconv_t)-1)
        return -1;

    const size_t status = iconv(converter, &in, &size, &out, &room);
    iconv_close(converter);
    return status == (size_t)-1 ? -1 : out - text;
}

char *text_decode(const char *bytes, size_t size, struct rdpmc_error *error)
{
    char *text = calloc(2, size + 1);
    ptrdiff_t length;

    if (!text)
        return rdpmc_fail(error, NULL, "out of memory");
    if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff")) {
        length = from_utf16(bytes, size, text, 2 * size);
    } else {
        const size_t mark = starts_with(bytes, size, "\xef\xbb\xbf") ? 3 : 0;

        length = (ptrdiff_t)(size - mark);
        memcpy(text, bytes + mark, size - mark);
    }
    if (length >= 0 && strlen(text) == (size_t)length)
        return text;
    free(text);
    return rdpmc_fail(error, NULL, "%s; save it as UTF-8",
                      length < 0 ? "it is not valid UTF-16"
                                 : "it holds NUL bytes, so it is not text");
}

char *text_read(const char *path, size_t size_max, struct rdpmc_error *error)
{
    FILE *file = fopen(path, "re");

    if (!file)
        return rdpmc_fail(error, NULL, "%s", strerror(errno));

    char *bytes = malloc(size_max + 1), *text = NULL;
    const size_t size = bytes ? fread(bytes, 1, size_max + 1, file) : 0;
    if (!bytes || ferror(file))
        rdpmc_error_format(error, "%s", strerror(errno));
    else if (size > size_max)
        rdpmc_error_format(error, "it is larger than the limit of %zu MiB", size_max >> 20);
    else
        text = text_decode(bytes, size, error);
    free(bytes);
    fclose(file);
    return text;
}
