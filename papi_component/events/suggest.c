/* Finds the known name that a misspelt one stands for. Names that are one letter apart often count
 * different things (dTLB and iTLB, L1 and L2, HIT and HITM), so only a slip in one word will do. */
#include "suggest.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define SAME_LETTERS RDPMC_WORDS_MAX
#define SLIP_LETTERS_MIN 4
#define WRONG_KEY_LETTERS_MIN 6

struct word {
    const char *text;
    size_t length;
};

/* Words past the limit run together. */
static struct rdpmc_words split(const char *name)
{
    struct rdpmc_words words = {0};
    uint8_t length = 0;

    for (bool gap = true; *name && length < RDPMC_NAME_MAX; name++) {
        const bool separates = strchr("_.:-", *name);

        if (!separates && gap && words.count < RDPMC_WORDS_MAX)
            words.starts[words.count++] = length;
        if (!separates)
            words.text[length++] = (char)toupper((uint8_t)*name);
        gap = separates;
    }
    words.starts[words.count] = length;
    return words;
}

static struct word word_at(const struct rdpmc_words *words, uint32_t position)
{
    return (struct word){words->text + words->starts[position],
                         (size_t)(words->starts[position + 1] - words->starts[position])};
}

static bool are_equal(struct word a, struct word b)
{
    return a.length == b.length && !memcmp(a.text, b.text, a.length);
}

static bool is_plural_of(struct word plural, struct word word)
{
    const size_t more = plural.length - word.length;

    return word.length >= SLIP_LETTERS_MIN && (more == 1 || more == 2) &&
           !memcmp(plural.text, word.text, word.length) &&
           !memcmp(plural.text + word.length, &"ES"[2 - more], more);
}

/* One letter left out, added or mistyped, or two swapped; never the first, and never a digit. */
static bool is_slip(struct word typed, struct word known)
{
    if (known.length < SLIP_LETTERS_MIN || typed.text[0] != known.text[0])
        return false;

    const bool long_enough = known.length >= WRONG_KEY_LETTERS_MIN;
    while (typed.length && known.length && *typed.text == *known.text)
        typed.text++, typed.length--, known.text++, known.length--;
    while (typed.length && known.length &&
           typed.text[typed.length - 1] == known.text[known.length - 1])
        typed.length--, known.length--;
    if ((typed.length && isdigit((uint8_t)*typed.text)) ||
        (known.length && isdigit((uint8_t)*known.text)))
        return false;
    if (typed.length == 2 && known.length == 2)
        return typed.text[0] == known.text[1] && typed.text[1] == known.text[0];
    return typed.length + known.length == 1 ||
           (typed.length == 1 && known.length == 1 && long_enough);
}

void rdpmc_suggestion_start(struct rdpmc_suggestion *suggestion, const char *typed)
{
    *suggestion = (struct rdpmc_suggestion){.typed = split(typed)};
}

static void keep_first(struct rdpmc_suggestion *suggestion, uint32_t place, const char *candidate)
{
    if (!suggestion->names[place][0])
        snprintf(suggestion->names[place], sizeof suggestion->names[place], "%s", candidate);
}

void rdpmc_suggestion_offer(struct rdpmc_suggestion *suggestion, const char *candidate)
{
    const struct rdpmc_words *typed = &suggestion->typed, known = split(candidate);
    uint32_t differences = 0, place = 0;

    if (strlen(candidate) > RDPMC_NAME_MAX)
        return;
    for (uint32_t i = 0; i < typed->count; i++) {
        for (uint32_t j = 0; j < known.count; j++)
            suggestion->real_words |= (uint32_t)are_equal(word_at(typed, i), word_at(&known, j))
                                      << i;
        if (i < known.count && !are_equal(word_at(typed, i), word_at(&known, i)))
            differences++, place = i;
    }
    if (!strcmp(typed->text, known.text))
        keep_first(suggestion, SAME_LETTERS, candidate);
    if (typed->count != known.count || differences != 1)
        return;

    const struct word ours = word_at(typed, place), theirs = word_at(&known, place);
    if (is_plural_of(ours, theirs) || is_plural_of(theirs, ours))
        keep_first(suggestion, SAME_LETTERS, candidate);
    else if (is_slip(ours, theirs))
        keep_first(suggestion, place, candidate);
}

const char *rdpmc_suggestion_best(const struct rdpmc_suggestion *suggestion)
{
    for (int32_t place = SAME_LETTERS; place >= 0; place--) {
        if (suggestion->names[place][0] && !(suggestion->real_words >> place & 1))
            return suggestion->names[place];
    }
    return NULL;
}
