/* Text and numbers as people read them. */
#include "text.h"

#include <math.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

/* The length of the character at `text`. An invalid byte is one character, WEOF. */
static size_t decode(const char *text, wint_t *character)
{
    mbstate_t state = {0};
    wchar_t wide = 0;
    const size_t length = mbrtowc(&wide, text, strnlen(text, 4), &state);
    const bool valid = length >= 1 && length <= 4;

    *character = valid ? (wint_t)wide : WEOF;
    return valid ? length : 1;
}

static size_t character_width(wint_t character)
{
    const int width = character == WEOF ? 1 : wcwidth((wchar_t)character);

    return width < 0 ? 1 : (size_t)width;
}

static bool reorders_text(wint_t character)
{
    return (character >= 0x202a && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069);
}

const char *text_clean(struct arena *arena, const char *text)
{
    char *clean = text ? arena_allocate(arena, strlen(text) + 1, strlen("\\xNN")) : NULL;
    char *end = clean;

    if (!clean)
        return "";
    while (*text) {
        wint_t character;
        const size_t length = decode(text, &character);

        if (character != WEOF && iswprint(character) && !reorders_text(character))
            end = mempcpy(end, text, length);
        else if (character != WEOF && iswspace(character))
            *end++ = ' ';
        else
            for (size_t i = 0; i < length; i++)
                end += sprintf(end, "\\x%02x", (unsigned char)text[i]);
        text += length;
    }
    return clean;
}

size_t text_width(const char *text)
{
    size_t width = 0;

    while (*text) {
        wint_t character;

        text += decode(text, &character);
        width += character_width(character);
    }
    return width;
}

/* The bytes that fit `width` columns: at least one character, so that callers make progress. */
static size_t fitting_bytes(const char *text, size_t width)
{
    size_t bytes = 0, used = 0;

    while (text[bytes]) {
        wint_t character;
        const size_t length = decode(text + bytes, &character);

        used += character_width(character);
        if (used > width && bytes > 0)
            break;
        bytes += length;
    }
    return bytes;
}

size_t text_wrap(const char *text, size_t width, const char **rest)
{
    size_t bytes = fitting_bytes(text, width);

    if (text[bytes]) {
        const char *space = memrchr(text, ' ', bytes + 1);

        if (space && space > text)
            bytes = (size_t)(space - text);
    }
    *rest = text + bytes + strspn(text + bytes, " ");
    return bytes;
}

const char *text_shorten(struct arena *arena, const char *text, size_t width)
{
    if (text_width(text) <= width)
        return text;
    return arena_printf(arena, "%.*s...", (int)fitting_bytes(text, width - strlen("...")), text);
}

void text_write_xml(FILE *stream, const char *text)
{
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(stream, "&#%d;", *text);
        else
            fputc(*text, stream);
    }
}

const char *text_number(struct arena *arena, double number)
{
    const double magnitude = fabs(number);
    char plain[32], grouped[48], *end = grouped;

    if (fmod(magnitude, 1) == 0.5)
        snprintf(plain, sizeof plain, "%.1f", magnitude);
    else if (magnitude >= 100 && magnitude < 1e19)
        snprintf(plain, sizeof plain, "%.0f", magnitude);
    else
        snprintf(plain, sizeof plain, "%.3g", magnitude);

    const size_t digits = strspn(plain, "0123456789");
    for (size_t i = 0; i < digits; i++) {
        if (i > 0 && (digits - i) % 3 == 0)
            *end++ = ',';
        *end++ = plain[i];
    }
    *end = '\0';
    return arena_printf(arena, "%s%s%s", number < 0 ? "-" : "", grouped, plain + digits);
}

const char *text_tenths(struct arena *arena, double number)
{
    const double tenths = round(fabs(number) * 10);

    return arena_printf(arena, "%s%s.%.0f", number < 0 && tenths > 0 ? "-" : "",
                        text_number(arena, floor(tenths / 10)), fmod(tenths, 10));
}

const char *text_size(struct arena *arena, double bytes)
{
    static const char *const suffixes[] = {"", "K", "M", "G"};
    size_t power = 0;

    for (; power < 3 && bytes >= 1024 && fmod(bytes, 1024) == 0; power++)
        bytes /= 1024;
    return arena_printf(arena, "%s%s", text_number(arena, bytes), suffixes[power]);
}

const char *text_plural(size_t count)
{
    return count == 1 ? "" : "s";
}

const char *text_shell_word(struct arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,:/%@";
    const char *quoted = "";

    if (*word && !word[strspn(word, plain)])
        return word;
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        quoted = arena_printf(arena, "%s%.*s'\\''", quoted, (int)(quote - word), word);
    return arena_printf(arena, "'%s%s'", quoted, word);
}
