/* One line of progress on standard error, if that is a terminal. */
#ifndef PROGRESS_H
#define PROGRESS_H

void progress_show(const char *format, ...) __attribute__((format(printf, 1, 2)));
void progress_clear(void);

#endif
