// A region that a destructor ends, every other time because of an exception.
#include <papi.h>

#include "walk.h"

namespace app
{

alignas(4096) static char array[1024 * LINE_BYTES];
static int set = PAPI_NULL;

class scope
{
    long long counts[1] = {};

  public:
    __attribute__((noinline)) scope()
    {
        PAPI_start(set);
    }
    __attribute__((noinline)) ~scope()
    {
        PAPI_stop(set, counts);
    }
};

static __attribute__((noinline)) void work(bool throws)
{
    walk(array, 1000);
    if (throws)
        throw 1;
}

__attribute__((noinline)) void step(bool throws)
{
    const scope counted;

    work(throws);
}

} // namespace app

int main()
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_create_eventset(&app::set) != PAPI_OK ||
        PAPI_add_event(app::set, PAPI_LD_INS) != PAPI_OK)
        return 1;
    for (int round = 0; round < 10; round++) {
        try {
            app::step(round % 2 != 0);
        } catch (int) {
            continue;
        }
    }
    return 0;
}
