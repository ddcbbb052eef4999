/* An error: a code, a cause and a remedy. A function that can fail fills one in and returns its
 * code, which is negative; success is 0, or a result that is not negative. */
#ifndef RDPMC_ERROR_H
#define RDPMC_ERROR_H

struct rdpmc_remedy {
    char advice[384];  /* in words */
    char command[128]; /* for a shell; with advice, either will do */
};

struct rdpmc_error {
    int code; /* a negative errno, or PAPI's code in PAPI's own calls; 0 while nothing has failed */
    char cause[512];
    struct rdpmc_remedy remedy; /* may be empty */
};

struct rdpmc_message {
    char text[sizeof(struct rdpmc_error) + 16];
};

#define RDPMC_FORMAT(position) __attribute__((format(printf, position, (position) + 1)))

/* Each returns `error`, whose own texts may be among the arguments. The first empties the remedy;
 * the second keeps it, and so adds context to an error from below. */
struct rdpmc_error *rdpmc_error_set(struct rdpmc_error *error, int code, const char *cause, ...)
    RDPMC_FORMAT(3);
struct rdpmc_error *rdpmc_error_wrap(struct rdpmc_error *error, int code, const char *cause, ...)
    RDPMC_FORMAT(3);
struct rdpmc_error *rdpmc_error_advise(struct rdpmc_error *error, const char *advice, ...)
    RDPMC_FORMAT(2);
struct rdpmc_error *rdpmc_error_command(struct rdpmc_error *error, const char *command, ...)
    RDPMC_FORMAT(2);

static inline int rdpmc_error_code(const struct rdpmc_error *error)
{
    if (error->code >= 0)
        __builtin_unreachable();
    return error->code;
}

/* The same four, yielding the code for a return statement. */
#define rdpmc_fail(...) rdpmc_error_code(rdpmc_error_set(__VA_ARGS__))
#define rdpmc_wrap(...) rdpmc_error_code(rdpmc_error_wrap(__VA_ARGS__))
#define rdpmc_advise(...) rdpmc_error_code(rdpmc_error_advise(__VA_ARGS__))
#define rdpmc_advise_command(...) rdpmc_error_code(rdpmc_error_command(__VA_ARGS__))

/* "CAUSE; ADVICE, or run 'COMMAND'", for people. */
struct rdpmc_message rdpmc_error_message(const struct rdpmc_error *error);

#endif
