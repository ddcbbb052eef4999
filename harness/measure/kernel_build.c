/* Compiles a user's kernel with the compiler that its extension asks for. */
#include "kernel_build.h"

#include "machine/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static const struct language {
    const char *extensions; /* each between blanks */
    const char *variable, *compiler, *package, *option;
    bool writes_modules;
} languages[] = {
    {" .c .i .o ", "CC", "cc", "gcc", .option = "-fno-semantic-interposition"},
    {" .cpp .cc .cxx .c++ .C ", "CXX", "c++", "g++", .option = "-fno-semantic-interposition"},
    {" .f90 .f95 .f03 .f08 .f .for .F90 .F95 .F03 .F08 .F ", "FC", "gfortran", "gfortran",
     .writes_modules = true},
    {" .s .S ", "CC", "cc", "gcc", .option = "-Wa,--noexecstack"},
};

/* As in nanoBench, a snippet may overwrite any register but RSP, and R14 points to its memory. */
#define SNIPPET_FUNCTION(name, code)                                                               \
    ".globl " name "\n.type " name ", @function\n.p2align 6\n" name ":\n"                          \
    ".irp r, rbx, rbp, r12, r13, r14, r15\npush %%\\r\n.endr\nmov %%rdi, %%r14\n" code             \
    ".irp r, r15, r14, r13, r12, rbp, rbx\npop %%\\r\n.endr\nret\n"

static const struct language *language_of(const char *path, struct rdpmc_error *error)
{
    const char *extension = strrchr(basename(path), '.'), *known = "";

    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (extension && strstr(languages[i].extensions, text_printf(" %s ", extension)))
            return &languages[i];
        known = text_join(known, "", languages[i].extensions + 1);
    }
    rdpmc_error_advise(rdpmc_error_set(error, -EINVAL, "%s: its extension names no language", path),
                       "use one of %s.so", known);
    return NULL;
}

/* Splits as a shell would, but expands nothing. */
static int add_words(text_list *argv, const char *text, const char *what, struct rdpmc_error *error)
{
    g_autoptr(GError) problem = NULL;
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(text, NULL, &words, &problem) &&
        problem->code != G_SHELL_ERROR_EMPTY_STRING)
        return rdpmc_fail(error, -EINVAL, "%s has a quote that is not closed", what);
    for (char **word = words; word && *word; word++)
        list_add(*argv, text_intern(*word));
    return 0;
}

/* The workers link different libraries. With -z defs and -Bsymbolic the kernel neither borrows a
 * symbol from them nor loses one of its own to them. The user's options come late, so that they win
 * and so that -l finds what it is needed for. */
static int compile(const char *path, const char *title, const char *library, const char *cflags,
                   struct rdpmc_error *error)
{
    static const int descriptors[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
    const struct language *language = language_of(path, error);
    const char *const fixed[] = {"-O2",
                                 "-g",
                                 "-shared",
                                 "-fPIC",
                                 "-Wl,-z,defs,-Bsymbolic",
                                 "-o",
                                 library,
                                 *path == '-' || *path == '@' ? text_after("./", path) : path};
    g_autofree char *folder = g_path_get_dirname(library);
    text_list argv LIST_AUTO = {0};

    if (!language)
        return -EINVAL;

    const char *chosen = text_keep(getenv(language->variable));
    if (add_words(&argv, chosen ? chosen : language->compiler, language->variable, error))
        return -EINVAL;
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        list_add(argv, fixed[i]);
    list_add(argv, language->writes_modules ? text_after("-J", folder) : language->option);
    if (cflags && add_words(&argv, cflags, "--cflags", error))
        return -EINVAL;
    list_add(argv, "-lm");
    list_add(argv, NULL);

    const pid_t pid = process_start(&(struct process){.argv = list_items(argv),
                                                      .descriptors = descriptors,
                                                      .descriptor_count = 3},
                                    error);
    if (pid < 0)
        return rdpmc_advise(rdpmc_error_wrap(error, error->code, "%s: %s", title, error->cause),
                            "install %s, set %s, or give a built .so", language->package,
                            language->variable);
    return process_wait(pid) ? rdpmc_fail(error, -EINVAL, "%s does not compile or link", title) : 0;
}

/* Intel's syntax would take %rax too, and read AT&T's operands the wrong way round. */
static int write_snippet(const char *path, const char *code, struct rdpmc_error *error)
{
    const bool att = g_regex_match_simple("%[A-Za-z]", code, G_REGEX_RAW, 0);
    g_autofree char *text =
        g_strdup_printf(".text\n" SNIPPET_FUNCTION("kernel_empty", "")
                            SNIPPET_FUNCTION("kernel", "%s\n# 1 \"--asm\"\n%s\n.att_syntax\n"),
                        att ? "" : ".intel_syntax noprefix", code);
    g_autoptr(GError) problem = NULL;

    return g_file_set_contents(path, text, -1, &problem)
               ? 0
               : rdpmc_fail(error, -EIO, "%s", problem->message);
}

int kernel_build(const char **library, const struct kernel_source *source, const char *cflags,
                 const char *folder, struct rdpmc_error *error)
{
    static uint32_t built;
    const char *file = source->text;
    char full[PATH_MAX];

    *library = text_printf("%s/kernel%04u.so", folder, built++);
    if (source->is_snippet) {
        const char *path = text_printf("%s/snippet.s", folder);

        return write_snippet(path, source->text, error)
                   ? error->code
                   : compile(path,
                             text_printf("--asm '%s'", text_shorten(text_printable(file, ""), 100)),
                             *library, cflags, error);
    }
    if (!realpath(file, full) || access(full, R_OK))
        return rdpmc_fail(error, -EINVAL, "%s: %s", file, strerror(errno));
    if (!g_file_test(full, G_FILE_TEST_IS_REGULAR))
        return rdpmc_fail(error, -EINVAL, "%s is not a file", file);
    if (!g_regex_match_simple("\\.so(\\.[0-9]+)*$", file, G_REGEX_RAW, 0))
        return compile(file, file, *library, cflags, error);
    *library = text_keep(full);
    return 0;
}
