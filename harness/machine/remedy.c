/* Remedies that depend on the distribution. */
#include "config.h"

#include "remedy.h"

int remedy_install(struct rdpmc_error *error, const char *packages)
{
    if (*packages)
        rdpmc_error_command(error, "sudo " PACKAGE_MANAGER " install %s", packages);
    return error->code;
}
