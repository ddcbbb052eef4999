/* Which libpapi a program gets under exec. */
#include "exec_library.h"

#include "machine/capture.h"
#include "machine/home.h"
#include "machine/library_path.h"
#include "text/text.h"

#include <errno.h>
#include <string.h>

#define DROP_IN_VARIABLE "PAPI_RDPMC_DROP_IN"
#define PRELOAD_NAME "libpapi.so.preload"

static void prepend(const char *variable, const char *item)
{
    g_setenv(variable, text_join(item, ":", g_getenv(variable)), true);
}

void exec_library_offer_ours(void)
{
    prepend("LD_LIBRARY_PATH", home_path("lib").text);
    prepend("PKG_CONFIG_PATH", home_path("lib/pkgconfig").text);
}

void exec_library_keep_stock(void)
{
    g_setenv("LD_LIBRARY_PATH", library_path_without_ours(), true);
    g_unsetenv(DROP_IN_VARIABLE);
}

/* Only PAPI's own code has this message. */
static bool has_papi_linked_in(const char *path)
{
    static const char message[] = "Multiple callers of PAPI_library_init";
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);

    return file && g_mapped_file_get_length(file) &&
           memmem(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), message,
                  sizeof message);
}

/* A script or a launcher shows no libpapi; what it starts finds ours on the library path. */
int exec_library_drop_in(const char *program, struct rdpmc_error *error)
{
    g_autofree char *path = g_find_program_in_path(program);
    g_autoptr(GRegex) pattern =
        g_regex_new("\\t(libpapi\\.so\\S*) => (.*?)( \\(0x|\\n)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    struct capture ldd;

    exec_library_offer_ours();
    g_setenv(DROP_IN_VARIABLE, "1", true);
    if (!path)
        return 0;

    if (capture_run(&ldd, (const char *const[]){"ldd", path, NULL}, NULL, "", error))
        return error->code;
    if (!g_regex_match(pattern, ldd.output, 0, &match))
        return has_papi_linked_in(path)
                   ? rdpmc_advise(rdpmc_error_set(error, -EINVAL,
                                                  "--drop-in: %s has PAPI linked in statically",
                                                  program),
                                  "link it with the shared libpapi")
                   : 0;

    g_autofree char *soname = g_match_info_fetch(match, 1), *found = g_match_info_fetch(match, 2);
    const struct path ours = home_path(text_after("lib/", soname));
    if (!g_file_test(ours.text, G_FILE_TEST_EXISTS))
        return rdpmc_advise(
            rdpmc_error_set(error, -EINVAL,
                            "--drop-in: %s needs %s, and ours is another version of PAPI", program,
                            soname),
            "build ours from that version with --with-papi-src, or link the program again");
    if (strcmp(found, ours.text) != 0)
        prepend("LD_PRELOAD", PRELOAD_NAME);
    return 0;
}
