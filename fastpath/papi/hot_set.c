/* The table of the front's sets. */
#include "hot_set.h"

struct hot_table hot_table;

static int limit;

int hot_set_limit(void)
{
    return __atomic_load_n(&limit, __ATOMIC_SEQ_CST);
}

struct hot_set *hot_set_claim(int set)
{
    struct hot_set *hot = hot_set_at(set);
    int known = hot_set_limit();

    while (hot && known <= set &&
           !__atomic_compare_exchange_n(&limit, &known, set + 1, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST))
        continue;
    return hot;
}
