/* saved_again FILE: loads a result, and writes it from the structs alone. */
#include "result/result.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    g_autoptr(GString) out = g_string_new("");
    struct rdpmc_error error;
    struct result *result;

    if (argc != 2 || result_load(&result, argv[1], true, &error))
        return EXIT_FAILURE;
    g_clear_pointer(&result->saved_text, g_free);
    result_save_json(out, result);
    result_free(result);
    return fputs(out->str, stdout) < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
