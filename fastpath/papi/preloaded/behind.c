/* Behind the preloaded front: whichever libpapi the program has. */
#include "library.h"

#include "fastpath/binding.h"
#include "fastpath/notice.h"

#include <dlfcn.h>
#include <pthread.h>

/* Only PAPI's own code has this message. */
#define PAPI_MESSAGE "Multiple callers of PAPI_library_init"

const struct papi_calls *behind_found;

static const struct link_map *papi_code;
static bool has_front;

static int missing(void)
{
    return PAPI_ENOSUPP;
}

#define MISSING(name) .name = (__typeof__(PAPI_##name) *)(void (*)(void))missing,
static const struct papi_calls no_calls = {
    EACH_LOW_LEVEL_CALL(MISSING) EACH_HIGH_LEVEL_CALL(MISSING) EACH_OTHER_CALL(MISSING)};

/* The function that the object would have got without the front. */
static uintptr_t choose_without_front(const struct link_map *object, const char *name,
                                      uintptr_t present)
{
    (void)present;
    if (!is_of_papi(name) || !symbol_is_of_front(symbol_in(RTLD_DEFAULT, name)))
        return 0;
    return library_is_other(object) ? symbol_of(object, name) : library_function(name);
}

/* Takes the front out of the way of objects that it does not serve. */
static void step_aside(void)
{
    for (const struct link_map *object = binding_program(); object; object = object->l_next) {
        if (library_is_other(object))
            notice("a second libpapi is left as it is: drop-in mode serves %s", papi_code->l_name);
        if (has_front || library_is_other(object))
            binding_fill(object, choose_without_front);
    }
}

static void find_calls(void)
{
    static struct papi_calls calls;

#define FIND(name)                                                                                 \
    calls.name = (__typeof__(calls.name))library_function("PAPI_" #name);                          \
    if (!calls.name)                                                                               \
        calls.name = no_calls.name;
    EACH_LOW_LEVEL_CALL(FIND)
    EACH_HIGH_LEVEL_CALL(FIND)
    EACH_OTHER_CALL(FIND)
#undef FIND
    /* A profiler's wrappers may stand between the front and PAPI. */
    papi_code = binding_object_at((uintptr_t)calls.get_eventset_component);
    has_front = library_function("papi_rdpmc_measure");
    if (has_front)
        step_aside();
    __atomic_store_n(&behind_found, &calls, __ATOMIC_RELEASE);
}

const struct papi_calls *behind_find(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (!library_choose(NULL))
        return &no_calls;
    pthread_once(&once, find_calls);
    return behind_found;
}

__typeof__(PAPI_library_init) *behind_other_init(uintptr_t caller)
{
    const struct link_map *object = binding_object_at(caller);

    library_choose(object);
    behind();
    if (!library_is_other(object))
        return NULL;
    step_aside();
    return (__typeof__(&PAPI_library_init))symbol_of(object, "PAPI_library_init");
}

bool behind_wants_drop_in(void)
{
    return true;
}

bool behind_has_front(void)
{
    behind();
    return has_front;
}

bool behind_calls_front(void)
{
    return papi_code && binding_has_slot(papi_code, "PAPI_start");
}

/* A libpapi that the front serves opens its first event within a call of the front. */
bool behind_has_code(const struct link_map *object)
{
    static const struct link_map *searched;

    if (behind_found && object == papi_code)
        return true;
    if (!object || object == searched || behind_found)
        return false;
    searched = object;
    if (binding_has_text(object, PAPI_MESSAGE) && !symbol_of(object, "papi_rdpmc_measure"))
        notice(
            "drop-in mode does not reach the PAPI in %s: it is linked in, or its calls are bound "
            "within it",
            binding_name(object));
    return false;
}

uintptr_t behind_libpfm4(const char *name)
{
    const uintptr_t global = symbol_in(RTLD_DEFAULT, name);

    return global ? global : symbol_of(papi_code, name);
}

int behind_report(int status, const struct rdpmc_error *error)
{
    (void)error;
    return rdpmc_papi_code(status);
}

struct rdpmc_set *behind_component_counters(int set)
{
    (void)set;
    return NULL;
}

bool behind_component_terms(int set, int native, int32_t weight, uint32_t value,
                            struct rdpmc_sums *sums)
{
    (void)set, (void)native, (void)weight, (void)value, (void)sums;
    return false;
}

const char *behind_component_error(void)
{
    return NULL;
}
