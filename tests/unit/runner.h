/* What a CUnit suite gives the runner. */
#ifndef RUNNER_H
#define RUNNER_H

#include <CUnit/CUnit.h>

/* Ends with CU_TEST_INFO_NULL. */
extern const CU_TestInfo unit_cases[];

/* Counts the running case as skipped. The case returns afterwards. */
void unit_skip(const char *reason);

#endif
