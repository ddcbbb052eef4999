/* Which libpapi a program gets under exec. */
#include "exec_library.h"

#include "machine/home.h"
#include "machine/library_path.h"
#include "text/text.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

static void set_or_unset(const char *variable, const char *value)
{
    if (text_is_empty(value))
        g_unsetenv(variable);
    else
        g_setenv(variable, value, true);
}

static void prepend(const char *variable, const char *item)
{
    set_or_unset(variable, text_join(item, ":", g_getenv(variable)));
}

void exec_library_offer_ours(void)
{
    prepend("LD_LIBRARY_PATH", home_path("lib").text);
    prepend("PKG_CONFIG_PATH", home_path("lib/pkgconfig").text);
}

void exec_library_keep_stock(void)
{
    g_setenv("LD_LIBRARY_PATH", library_path_without_ours(), true);
    set_or_unset("LD_PRELOAD", preloads_without_ours());
    g_unsetenv(DROP_IN_VARIABLE);
}

/* Without an interpreter, a program loads no library. */
static bool is_static(const char *image, size_t bytes)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;

    if (bytes < sizeof *header || memcmp(image, ELFMAG, SELFMAG) != 0 || header->e_phoff > bytes ||
        header->e_phnum > (bytes - header->e_phoff) / sizeof(Elf64_Phdr))
        return false;
    for (uint32_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;

        memcpy(&segment, image + header->e_phoff + i * sizeof segment, sizeof segment);
        if (segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

/* Only PAPI's own code has this message. */
static bool has_static_papi(const char *path)
{
    static const char message[] = "Multiple callers of PAPI_library_init";
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    const char *image = file ? g_mapped_file_get_contents(file) : NULL;

    return image && is_static(image, g_mapped_file_get_length(file)) &&
           memmem(image, g_mapped_file_get_length(file), message, sizeof message);
}

/* In any other program, the front itself says what it cannot serve. */
void exec_library_drop_in(const char *program)
{
    const struct drop_in_library library = drop_in_library();
    g_autofree char *path = g_find_program_in_path(program);

    g_setenv("LD_PRELOAD", text_join(preloads_without_ours(), ":", library.preload), true);
    prepend("LD_LIBRARY_PATH", library.folder);
    g_setenv(DROP_IN_VARIABLE, "1", true);
    if (path && has_static_papi(path))
        fprintf(stderr, "pmc-compare: drop-in mode does not reach %s: it is linked statically\n",
                text_printable(program, ""));
}
