/* Compiles a user's kernel with the compiler that its extension asks for. */
#include "kernel_build.h"

#include "machine/capture.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define SHARED_OBJECT "\\.so(\\.[0-9]+)*$"
#define C_STANDARDS "=(c|gnu|iso)[0-9]"

static const struct language {
    const char *extensions; /* each between blanks */
    const char *variable, *compiler, *package, *option;
    const char *standards; /* which of the user's -std it takes, beside other languages */
    const char *runtime;   /* for the compiler that links */
    uint32_t rank;         /* the highest of a kernel's languages links it */
    bool writes_modules, is_built;
} languages[] = {
    {" .c .i ", "CC", "cc", "gcc", "-fno-semantic-interposition", C_STANDARDS, .rank = 0},
    {" .cpp .cc .cxx .c++ .C ", "CXX", "c++", "g++", "-fno-semantic-interposition", "\\+\\+",
     "-lstdc++", .rank = 1},
    {" .f90 .f95 .f03 .f08 .f .for .F90 .F95 .F03 .F08 .F ", "FC", "gfortran", "gfortran",
     .standards = "=(f|legacy|gnu$)", .rank = 2, .writes_modules = true},
    {" .s .S ", "CC", "cc", "gcc", "-Wa,--noexecstack", C_STANDARDS, .rank = 0},
    {" .o .a .so ", "CC", "cc", "gcc", "-fno-semantic-interposition", C_STANDARDS,
     .is_built = true},
};

struct build {
    struct user_kernel *kernel;
    const char *title, *folder;
    text_list flags, linking, source_folders;
    bool is_mixed;
};

/* As in nanoBench, a snippet may overwrite any register but RSP, and R14 points to its memory. */
#define SNIPPET_FUNCTION(name, code)                                                               \
    ".globl " name "\n.type " name ", @function\n.p2align 6\n" name ":\n"                          \
    ".irp r, rbx, rbp, r12, r13, r14, r15\npush %%\\r\n.endr\nmov %%rdi, %%r14\n" code             \
    ".irp r, r15, r14, r13, r12, rbp, rbx\npop %%\\r\n.endr\nret\n"

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

static const struct language *language_of(const char *path, struct rdpmc_error *error)
{
    const char *extension = matches(SHARED_OBJECT, path) ? ".so" : strrchr(basename(path), '.');
    const char *known = "";

    for (size_t i = 0; i < G_N_ELEMENTS(languages); i++) {
        if (extension && strstr(languages[i].extensions, text_printf(" %s ", extension)))
            return &languages[i];
        known = text_join(known, "", languages[i].extensions + 1);
    }
    rdpmc_error_advise(rdpmc_error_set(error, -EINVAL, "%s: its extension names no language", path),
                       "use one of %s", known);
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

/* `argv` is the compiler's command so far. */
static void note_compiler(struct user_kernel *kernel, const char *compiler, text_list argv)
{
    struct rdpmc_error ignored;
    struct capture version = {.output = ""};

    if (kernel->compiler &&
        g_str_has_suffix(text_after(", ", kernel->compiler), text_after(", ", compiler)))
        return;
    list_add(argv, "--version");
    list_add(argv, NULL);
    capture_run(&version, list_items(argv), NULL, "", &ignored);
    g_array_set_size(argv.array, (guint)list_count(argv) - 2);
    kernel->compiler = text_join(kernel->compiler, ", ", compiler);
    kernel->compiler_version =
        text_join(kernel->compiler_version, ", ",
                  text_printf("%.*s", (int)strcspn(version.output, "\n"), version.output));
}

/* The user's options come late, so that they win and so that -l finds what it is needed for. */
static int run_compiler(const struct build *build, const struct language *language,
                        text_list arguments, text_list libraries, struct rdpmc_error *error)
{
    static const int descriptors[] = {STDIN_FILENO, STDERR_FILENO, STDERR_FILENO};
    const char *chosen = text_keep(getenv(language->variable));
    text_list argv LIST_AUTO = {0};

    chosen = chosen ? chosen : language->compiler;
    if (add_words(&argv, text_join(chosen, " ", "-O2 -g -fPIC"), language->variable, error))
        return -EINVAL;
    note_compiler(build->kernel, chosen, argv);
    list_add(argv, language->writes_modules ? text_after("-J", build->folder) : language->option);
    /* The length of __FILE__ would move the kernel's tables. */
    LIST_FOR_EACH (folder, build->source_folders) {
        if (!language->writes_modules && !strchr(*folder, '='))
            list_add(argv, text_printf("-fmacro-prefix-map=%s/=", *folder));
    }
    LIST_FOR_EACH (argument, arguments)
        list_add(argv, *argument);
    LIST_FOR_EACH (flag, build->flags) {
        if (!build->is_mixed || !matches("^-std=", *flag) || matches(language->standards, *flag))
            list_add(argv, *flag);
    }
    LIST_FOR_EACH (library, libraries)
        list_add(argv, *library);
    list_add(argv, NULL);

    const pid_t pid = process_start(&(struct process){.argv = list_items(argv),
                                                      .descriptors = descriptors,
                                                      .descriptor_count = 3},
                                    error);
    if (pid < 0)
        return rdpmc_advise(
            rdpmc_error_wrap(error, error->code, "%s: %s", build->title, error->cause),
            "install %s, set %s, or give a built .so", language->package, language->variable);
    return process_wait(pid)
               ? rdpmc_fail(error, -EINVAL, "%s does not compile or link", build->title)
               : 0;
}

/* A library is found again where it was linked from. */
static void add_run_path(struct build *build, const char *folder)
{
    g_autofree char *full = g_canonicalize_filename(folder, NULL);

    list_add(build->linking, "-Xlinker");
    list_add(build->linking, text_after("-rpath=", full));
}

static void add_folders(struct build *build, text_list files)
{
    const char *const *flags = list_items(build->flags);

    LIST_FOR_EACH (file, files) {
        g_autofree char *folder = g_path_get_dirname(*file);

        if (matches(SHARED_OBJECT, *file))
            add_run_path(build, folder);
        else if (strchr(*file, '/'))
            list_add(build->source_folders, text_intern(folder));
    }
    for (size_t i = 0; i < list_count(build->flags); i++) {
        const bool is_apart = strlen(flags[i]) == 2 && i + 1 < list_count(build->flags);

        if (g_str_has_prefix(flags[i], "-L"))
            add_run_path(build, is_apart ? flags[i + 1] : flags[i] + 2);
        else if (g_str_has_prefix(flags[i], "-I"))
            list_add(build->source_folders, is_apart ? flags[i + 1] : flags[i] + 2);
    }
}

/* The workers link different libraries. With -z defs and -Bsymbolic the kernel neither borrows a
 * symbol from them nor loses one of its own to them. */
static int compile(struct build *build, text_list files, struct rdpmc_error *error)
{
    const struct language *linker = language_of(*list_items(files), error);
    text_list inputs LIST_AUTO = {0};

    LIST_FOR_EACH (file, files) {
        const struct language *language = language_of(*file, error);

        if (!language || !linker)
            return -EINVAL;
        build->is_mixed |= linker->rank != language->rank;
        linker = linker->rank >= language->rank ? linker : language;
    }
    add_folders(build, files);
    add_words(&inputs, "-shared -Wl,-z,defs,-Bsymbolic -o", "", error);
    list_add(inputs, build->kernel->library);
    LIST_FOR_EACH (file, files) {
        const struct language *language = language_of(*file, error);
        const char *input = **file == '-' || **file == '@' ? text_after("./", *file) : *file;

        if (language != linker && !language->is_built) {
            text_list arguments LIST_AUTO = {0};

            list_add(arguments, input);
            list_add(arguments, "-c");
            input = text_printf("%s/%zu.o", build->folder, list_count(inputs));
            list_add(arguments, text_after("-o", input));
            if (run_compiler(build, language, arguments, (text_list){0}, error))
                return error->code;
            if (language->runtime)
                list_add(build->linking, language->runtime);
        }
        list_add(inputs, input);
    }
    list_add(build->linking, "-lm");
    return run_compiler(build, linker, inputs, build->linking, error);
}

/* Intel's syntax would take %rax too, and read AT&T's operands the wrong way round. */
static int write_snippet(const char *path, const char *code, struct rdpmc_error *error)
{
    const bool att = matches("%[A-Za-z]", code);
    g_autofree char *text =
        g_strdup_printf(".text\n" SNIPPET_FUNCTION("kernel_empty", "")
                            SNIPPET_FUNCTION("kernel", "%s\n# 1 \"--asm\"\n%s\n.att_syntax\n"),
                        att ? "" : ".intel_syntax noprefix", code);
    g_autoptr(GError) problem = NULL;

    return g_file_set_contents(path, text, -1, &problem)
               ? 0
               : rdpmc_fail(error, -EIO, "%s", problem->message);
}

text_list kernel_files(const char *text)
{
    g_auto(GStrv) names = g_strsplit(text, ",", access(text, F_OK) ? 0 : 1);
    text_list files = {0};

    for (char **name = names; *name; name++) {
        if (**name)
            list_add(files, text_intern(names[1] ? g_strstrip(*name) : *name));
    }
    if (!list_count(files))
        list_add(files, text);
    text_list_distinct(&files);
    return files;
}

static int check_files(text_list files, struct rdpmc_error *error)
{
    LIST_FOR_EACH (file, files) {
        if (access(*file, R_OK))
            return rdpmc_fail(error, -EINVAL, "%s: %s", *file, strerror(errno));
        if (!g_file_test(*file, G_FILE_TEST_IS_REGULAR))
            return rdpmc_fail(error, -EINVAL, "%s is not a file", *file);
    }
    return 0;
}

int kernel_build(struct user_kernel *kernel, const struct kernel_source *source, const char *cflags,
                 const char *folder, struct rdpmc_error *error)
{
    static uint32_t built;
    const char *text = source->is_snippet ? text_printf("%s/snippet.s", folder) : source->text;
    struct build build = {kernel, text, .folder = folder};
    char full[PATH_MAX];

    if (source->is_snippet) {
        build.title =
            text_printf("--asm '%s'", text_shorten(text_printable(source->text, ""), 100));
        if (write_snippet(text, source->text, error))
            return error->code;
    }

    text_list files LIST_AUTO = kernel_files(text);
    if (check_files(files, error))
        return error->code;
    if (list_count(files) == 1 && matches(SHARED_OBJECT, text) && realpath(text, full)) {
        kernel->library = text_keep(full);
        return 0;
    }
    kernel->library = text_printf("%s/kernel%04u.so", folder, built++);

    const int status = add_words(&build.flags, cflags ? cflags : "", "--cflags", error)
                           ? error->code
                           : compile(&build, files, error);
    list_free(build.flags);
    list_free(build.linking);
    list_free(build.source_folders);
    return status;
}
