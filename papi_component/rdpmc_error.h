/* An error's text, carried beside a negative errno. */
#ifndef RDPMC_ERROR_H
#define RDPMC_ERROR_H

#define RDPMC_ERROR_MAX 512

struct rdpmc_error {
    char text[RDPMC_ERROR_MAX];
};

void rdpmc_error_format(struct rdpmc_error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Records the text and yields `code`. The arguments may include the error's own text. */
#define rdpmc_fail(error, code, ...) (rdpmc_error_format(error, __VA_ARGS__), (code))

#endif
