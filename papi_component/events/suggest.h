/* Finds the known name that a misspelt one stands for. */
#ifndef RDPMC_SUGGEST_H
#define RDPMC_SUGGEST_H

#include "event.h"

#define RDPMC_WORDS_MAX 12

struct rdpmc_words {
    uint32_t count;
    char text[RDPMC_NAME_MAX + 1];       /* in capitals, without separators */
    uint8_t starts[RDPMC_WORDS_MAX + 1]; /* in the text; the last is its end */
};

struct rdpmc_suggestion {
    struct rdpmc_words typed;
    uint32_t real_words; /* a bit for each typed word that some known name has too */
    /* For each typed word, a name that differs in it alone; and last, one with the same letters. */
    char names[RDPMC_WORDS_MAX + 1][RDPMC_NAME_MAX + 1];
};

void rdpmc_suggestion_start(struct rdpmc_suggestion *suggestion, const char *typed);
void rdpmc_suggestion_offer(struct rdpmc_suggestion *suggestion, const char *candidate);

/* NULL if no name that was offered is surely the one meant. */
const char *rdpmc_suggestion_best(const struct rdpmc_suggestion *suggestion);

#endif
