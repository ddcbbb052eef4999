/* Tells the user, on standard error, what a program's return codes would not. */
#ifndef NOTICE_H
#define NOTICE_H

/* One line, unless the process has printed the same before. What is not printable ASCII is shown as
 * question marks. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
