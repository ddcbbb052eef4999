/* Runs a CUnit suite and prints the results as TAP. A case that asserts nothing fails. */
#include "runner.h"

#include <stdbool.h>
#include <stdio.h>

static const char *skip_reason;

void unit_skip(const char *reason)
{
    skip_reason = reason;
}

static void run_case(CU_pSuite suite, const CU_TestInfo *info, size_t number)
{
    skip_reason = NULL;
    CU_run_test(suite, CU_add_test(suite, info->pName, info->pTestFunc));

    const bool passed =
        CU_get_number_of_failures() == 0 && (skip_reason || CU_get_number_of_asserts() > 0);
    printf("%s %zu - %s", passed ? "ok" : "not ok", number, info->pName);
    if (passed && skip_reason)
        printf(" # SKIP %s", skip_reason);
    putchar('\n');
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("# %s:%u: %s\n", failure->strFileName, failure->uiLineNumber, failure->strCondition);
    fflush(stdout);
}

int main(void)
{
    size_t count = 0;

    if (CU_initialize_registry() != CUE_SUCCESS)
        return 1;

    CU_pSuite suite = CU_add_suite("unit", NULL, NULL);
    for (; unit_cases[count].pName; count++)
        run_case(suite, &unit_cases[count], count + 1);
    printf("1..%zu\n", count);
    CU_cleanup_registry();
    return 0;
}
