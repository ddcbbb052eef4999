/* PAPI's calls that begin and end the life of the library, or of a thread in it. */
#include "lifetime.h"

#include "changes.h"
#include "drop_in.h"
#include "fastpath/binding.h"
#include "hot_set.h"
#include "thread_line.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#define OLDEST_MAJOR 5
#define NEWEST_MAJOR 9
#define MINORS 16

uint32_t lifetime_epoch = 1;

/* With a `creator` of 0, all sets. */
static void forget_sets(uintptr_t creator)
{
    for (int set = 0; set < hot_set_limit(); set++) {
        if (!creator || hot_set_at(set)->created_by == creator)
            changes_forget_set(set);
    }
    lifetime_epoch += !creator;
}

/* A slot that is not bound yet leads back into the program. */
static uintptr_t choose_global(const struct link_map *program, const char *name, uintptr_t present)
{
    return is_of_papi(name) && binding_object_at(present) == program
               ? (uintptr_t)dlsym(RTLD_DEFAULT, name)
               : 0;
}

/* The dynamic linker would bind each of the program's calls at its first use, within a window.
 * LD_BIND_NOW would prevent that too, but stops a program that has an undefined symbol anywhere. */
static void set_up(void)
{
    drop_in_is_on();
    if (!behind_has_front())
        binding_fill(binding_program(), choose_global);
}

static int initialise(int version)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    static pid_t process;

    /* In a forked child PAPI starts afresh. */
    if (process && process != getpid())
        forget_sets(0);
    process = getpid();

    const int code = behind()->library_init(version);
    if (code == version)
        pthread_once(&once, set_up);
    return code;
}

int PAPI_library_init(int version)
{
    __typeof__(PAPI_library_init) *other =
        behind_other_init((uintptr_t)__builtin_return_address(0));

    return other ? other(version) : initialise(version);
}

/* PAPI tells its version only once it is initialised, and refuses to be for any other. */
int lifetime_initialise(void)
{
    int code = behind()->is_initialized() > 0 ? behind()->get_opt(PAPI_LIB_VERSION, NULL) : 0;

    if (code <= 0)
        code = initialise(PAPI_VER_CURRENT);
    for (int major = OLDEST_MAJOR; major <= NEWEST_MAJOR; major++) {
        for (int minor = 0; code == PAPI_EINVAL && minor < MINORS; minor++)
            code = initialise(PAPI_VERSION_NUMBER(major, minor, 0, 0));
    }
    return code > 0 ? behind()->get_opt(PAPI_LIB_VERSION, NULL) : code;
}

void PAPI_shutdown(void)
{
    forget_sets(0);
    behind()->shutdown();
}

/* PAPI frees the sets that the thread created. */
int PAPI_unregister_thread(void)
{
    struct thread_line *line = thread_line();

    forget_sets(papi_rdpmc_thread());
    line->region_set = PAPI_NULL;
    line->counter_epoch = 0;
    return behind()->unregister_thread();
}
