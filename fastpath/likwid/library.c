/* Behind the front: whichever liblikwid the program has. */
#include "library.h"

#include "fastpath/drop_in_variable.h"
#include "fastpath/notice.h"
#include "fastpath/preloaded/symbol.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define MARK "perfmon_getCounterName" /* no wrapper of the markers has it */
#define SONAME_STEM "liblikwid.so.5."
#define NEWEST_KNOWN '5'
/* Only LIKWID's own code has this message. */
#define LIKWID_MESSAGE "Running without Marker API"

static const struct link_map *library;
static void *scope;

static int missing(void)
{
    return -EFAULT;
}

static uintptr_t find_mark(void)
{
    const uintptr_t global = symbol_in(RTLD_NEXT, MARK);

    return global ? global : symbol_anywhere(MARK);
}

static struct likwid_calls calls_in(void *where)
{
    struct likwid_calls calls;

#define FIND(member, name)                                                                         \
    calls.member = where ? (__typeof__(calls.member))symbol_in(where, name) : NULL;                \
    if (!calls.member)                                                                             \
        calls.member = (__typeof__(calls.member))(void (*)(void))missing;
#define MARKER(name) FIND(name, MARKER_PREFIX #name)
#define OTHER(result, name, parameters) FIND(name, #name)
    EACH_MARKER_CALL(MARKER)
    EACH_LIKWID_CALL(OTHER)
#undef FIND
#undef MARKER
#undef OTHER
    return calls;
}

/* Until there is a liblikwid, each call looks again. */
const struct likwid_calls *likwid(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static struct likwid_calls calls;

    if (__atomic_load_n(&library, __ATOMIC_ACQUIRE))
        return &calls;

    /* The dynamic linker's lock is not taken under ours. */
    const struct link_map *found = binding_object_at(find_mark());
    void *handle = symbol_handle(found);
    const struct likwid_calls found_calls = calls_in(handle);
    pthread_mutex_lock(&mutex);
    if (!library) {
        calls = found_calls;
        scope = handle;
        __atomic_store_n(&library, found, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&mutex);
    return &calls;
}

uintptr_t likwid_function(const char *name)
{
    likwid();
    return scope ? symbol_in(scope, name) : 0;
}

uintptr_t likwid_front_function(const char *name)
{
#define MATCH(call)                                                                                \
    if (!strcmp(name, MARKER_PREFIX #call))                                                        \
        return (uintptr_t)likwid_marker##call;
    EACH_MARKER_CALL(MATCH)
#undef MATCH
    return 0;
}

/* These set the counters up anew, or give what LIKWID's own markers last read from them. */
static int check_other_uses(struct rdpmc_error *error)
{
    static const char *const calls[] = {"perfmon_init",          "perfmon_addEventSet",
                                        "perfmon_setupCounters", "perfmon_startCounters",
                                        "perfmon_stopCounters",  "perfmon_switchActiveGroup",
                                        "perfmon_getResult",     "perfmon_getLastResult",
                                        "perfmon_getMetric",     "perfmon_getLastMetric"};

    for (const struct link_map *object = binding_program(); object; object = object->l_next) {
        for (size_t i = 0; object != library && i < sizeof calls / sizeof calls[0]; i++) {
            if (binding_has_slot(object, calls[i]))
                return rdpmc_fail(error, -ENOTSUP, "%s also calls %s", binding_name(object),
                                  calls[i]);
        }
    }
    return 0;
}

int32_t likwid_check(struct rdpmc_error *error)
{
    likwid();
    if (!library)
        return rdpmc_fail(error, -ENOENT, "the program has no liblikwid");

    const char *soname = binding_soname(library);
    const size_t stem = strlen(SONAME_STEM);
    if (strncmp(soname, SONAME_STEM, stem) != 0 || soname[stem] < '0' ||
        soname[stem] > NEWEST_KNOWN || soname[stem + 1])
        return rdpmc_fail(error, -ENOTSUP,
                          "drop-in mode supports LIKWID 5.0 to 5.%c, and this is %s", NEWEST_KNOWN,
                          *soname ? soname : binding_name(library));
    return check_other_uses(error) ? error->code : soname[stem] - '0';
}

/* A slot that is not bound yet leads back into its object. */
static uintptr_t choose_global(const struct link_map *object, const char *name, uintptr_t present)
{
    return !strncmp(name, MARKER_PREFIX, strlen(MARKER_PREFIX)) &&
                   binding_object_at(present) == object
               ? symbol_in(RTLD_DEFAULT, name)
               : 0;
}

void likwid_bind_callers(void)
{
    for (const struct link_map *object = binding_program(); object; object = object->l_next) {
        if (object != library)
            binding_fill(object, choose_global);
    }
}

/* No call of such a program comes here. */
static __attribute__((constructor)) void tell_if_linked_in(void)
{
    if (getenv("LIKWID_FILEPATH") && binding_has_text(binding_program(), LIKWID_MESSAGE) &&
        drop_in_variable(true))
        notice("drop-in mode does not reach the LIKWID in %s: it is linked in",
               program_invocation_name);
}
