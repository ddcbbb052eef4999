/* Finds the known name that is nearest to a misspelt one, by edit distance. */
#include "rdpmc_suggest.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

/* Neither letter case nor the choice of separator is a difference. */
static int fold(char character)
{
    return strchr(".:-", character) ? '_' : toupper((uint8_t)character);
}

void rdpmc_suggestion_start(struct rdpmc_suggestion *suggestion, const char *typed)
{
    suggestion->typed = typed;
    suggestion->distance = strlen(typed) / 2 + 1;
    suggestion->name[0] = '\0';
}

void rdpmc_suggestion_offer(struct rdpmc_suggestion *suggestion, const char *candidate)
{
    const size_t length = strlen(candidate), typed_length = strlen(suggestion->typed);
    size_t row[RDPMC_NAME_MAX + 1];

    if (length > RDPMC_NAME_MAX ||
        MAX(length, typed_length) - MIN(length, typed_length) >= suggestion->distance)
        return;
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < typed_length; i++) {
        const int typed = fold(suggestion->typed[i]);
        size_t diagonal = row[0]++, least = row[0];

        for (size_t j = 1; j <= length; j++) {
            const size_t replaced = diagonal + (typed != fold(candidate[j - 1]));

            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
            least = MIN(least, row[j]);
        }
        if (least >= suggestion->distance) /* no later row has a smaller entry */
            return;
    }
    if (row[length] < suggestion->distance) {
        suggestion->distance = row[length];
        memcpy(suggestion->name, candidate, length + 1);
    }
}
