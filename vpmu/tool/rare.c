#include "rare.h"
uint32_t rare_emit(const struct instruction *in)
{
    (void)in;
    return 0;
}
