dnl Valgrind's tool SDK, for the virtual PMU.
AC_DEFUN([RDPMC_VALGRIND], [
AM_CONDITIONAL([HAVE_VALGRIND], [false])
])
