/* The name and the source line come from binutils, which knows whatever it has assembled. */
#include "refusal.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "escape.h"

#define TEXT_BYTES (2 * SETTINGS_PATH_BYTES)

/* Runs it with the instruction's bytes as its input. `output` is empty if it cannot be run. */
static void capture(const char *const argv[], const struct refusal *refusal,
                    char output[TEXT_BYTES])
{
    const int in = memfd_create("in", 0), out = memfd_create("out", 0);
    posix_spawn_file_actions_t actions;
    pid_t child;

    memset(output, 0, TEXT_BYTES);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    if (write(in, refusal->bytes, sizeof refusal->bytes) < 0 ||
        posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ) ||
        waitpid(child, NULL, 0) < 0 || pread(out, output, TEXT_BYTES - 1, 0) < 0)
        *output = '\0';
    posix_spawn_file_actions_destroy(&actions);
    close(in);
    close(out);
}

/* The first instruction's line is "   0:\tname   operands". */
static void name_instruction(const struct refusal *refusal, char name[TEXT_BYTES])
{
    static const char *const argv[] = {
        "objdump", "-Dbbinary", "-mi386:x86-64", "--no-show-raw-insn", "/proc/self/fd/0", NULL};
    char output[TEXT_BYTES], words[100];

    capture(argv, refusal, output);

    const char *line = strstr(output, " 0:\t");
    if (line && sscanf(line, " 0: %99[^\n#]", words) == 1 && !strstr(words, "(bad)")) {
        for (const char *word = strtok(words, " "); word; word = strtok(NULL, " "))
            sprintf(name + strlen(name), "%c%s", *name ? ' ' : '\'', word);
        sprintf(name + strlen(name), "'");
        return;
    }
    name += sprintf(name, "the instruction that starts with the bytes");
    for (size_t i = 0; i < sizeof refusal->bytes / 2; i++)
        name += sprintf(name, " %02x", refusal->bytes[i]);
}

static void name_place(const struct refusal *refusal, char place[TEXT_BYTES])
{
    char address[32], output[TEXT_BYTES] = "";
    const char *const argv[] = {"addr2line", "-fpC", "-e", refusal->file, address, NULL};

    sprintf(address, "%#" PRIx64, refusal->address);
    if (*refusal->file)
        capture(argv, refusal, output);

    /* It prints "FUNCTION at FILE:LINE", with ?? for what it does not know. */
    char *note = strstr(output, " (discriminator");
    *(note ? note : output + strcspn(output, "\n")) = '\0';
    if (*output && !strstr(output, "??") && !strstr(output, ":?"))
        snprintf(place, TEXT_BYTES, "in %.*s", SETTINGS_PATH_BYTES, output);
    else if (*refusal->file)
        snprintf(place, TEXT_BYTES, "at %s in %s (no source line: that needs -g and binutils)",
                 address, refusal->file);
    else
        snprintf(place, TEXT_BYTES, "at %s in generated code", address);
}

void refusal_explain(const struct refusal *refusal)
{
    char name[TEXT_BYTES] = "", place[TEXT_BYTES];

    name_instruction(refusal, name);
    name_place(refusal, place);
    if (refusal->cause == REFUSED_BY_HOST)
        warnx(
            "%s %s raised SIGILL: this CPU lacks %s; build with -mno-%s, or with -march=native on "
            "this machine",
            name, escaped(place), refusal->extension, refusal->extension);
    else if (refusal->cause == REFUSED_MOVED_AREA)
        warnx("%s %s raised SIGILL: it restores a copy of an xsave area that has been saved to "
              "again since, and the virtual PMU keeps AVX-512's registers only for the latest "
              "save; build with -mno-avx512f",
              name, escaped(place));
    else
        warnx("%s %s raised SIGILL: the virtual PMU cannot run it; if the compiler chose it, build "
              "with %s%s",
              name, escaped(place), *refusal->extension ? "-mno-" : "an older -march",
              refusal->extension);
}
