/* likwid-events FAMILY:MODEL:STEPPING...: prints LIKWID's events for the first of those CPUs that
 * it knows, as "event", name, counters, number, unit mask and default options. It is a program of
 * its own because LIKWID is under the GPL.
 *
 * The library shows its tables only to Lua, as for likwid-perfctr -e. It brings its own Lua, whose
 * headers are not installed; these calls are the same from Lua 5.2 to 5.4. */
#include <dlfcn.h>
#include <err.h>
#include <likwid.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define INTEL_FAMILY_MAX 0x13

struct lua_State;
typedef int lua_function(struct lua_State *lua);

lua_function luaopen_liblikwid;

static const char script[] = "local events = likwid_getEventsAndCounters().Events\n"
                             "assert(#events > 0)\n"
                             "for _, e in ipairs(events) do\n"
                             "  print(string.format('event\\t%s\\t%s\\t%x\\t%x\\t%s', e.Name, "
                             "e.Limit, e.ID, e.UMask, e.Options))\n"
                             "end\n";

/* LIKWID's own would start its daemon, and drop the events that this machine cannot count. */
void perfmon_check_counter_map(int cpu)
{
    (void)cpu;
}

static void *find(const char *name)
{
    void *function = dlsym(RTLD_DEFAULT, name);

    if (!function)
        errx(EXIT_FAILURE, "LIKWID's Lua has no %s", name);
    return function;
}

static void pretend_to_be(const char *signature)
{
    CpuInfo_t cpu = get_cpuInfo();
    char *end;

    cpu->family = strtoul(signature, &end, 10);
    cpu->model = strtoul(end + (*end == ':'), &end, 10);
    cpu->stepping = strtoul(end + (*end == ':'), &end, 10);
    cpu->isIntel = cpu->family <= INTEL_FAMILY_MAX;
}

int main(int argc, char **argv)
{
    struct lua_State *(*create)(void) = find("luaL_newstate");
    void (*open_libraries)(struct lua_State *) = find("luaL_openlibs");
    int (*load)(struct lua_State *, const char *) = find("luaL_loadstring");
    int (*call)(struct lua_State *, int arguments, int results, int handler, intptr_t context,
                lua_function *continuation) = find("lua_pcallk");
    struct lua_State *lua = create();

    open_libraries(lua);
    luaopen_liblikwid(lua);
    if (topology_init())
        errx(EXIT_FAILURE, "LIKWID cannot read this machine's topology");
    for (int i = 1; i < argc; i++) {
        pretend_to_be(argv[i]);
        if (!load(lua, script) && !call(lua, 0, 0, 0, 0, NULL))
            break;
    }
    return fflush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
