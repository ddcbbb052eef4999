AC_PREREQ([2.69])
AC_INIT([papi-rdpmc], [1.0])
AC_CONFIG_SRCDIR([papi_component/papi_rdpmc.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_CANONICAL_HOST
AS_CASE([$host], [x86_64-*linux*], [],
        [AC_MSG_ERROR([rdpmc and its virtual PMU need Linux on x86-64; this is $host])])

AC_PROG_CC
AC_PROG_AWK
AC_PROG_LN_S
AC_PROG_RANLIB
AM_PROG_AR
PKG_PROG_PKG_CONFIG

dnl Unoptimised, the measuring windows would keep their state on the stack, and so evict lines.
AC_COMPILE_IFELSE([AC_LANG_PROGRAM([], [[return __OPTIMIZE__;]])], [],
                  [AC_MSG_NOTICE([adding -O2: the measuring code needs optimisation])
                   CFLAGS="$CFLAGS -O2"])

PKG_CHECK_MODULES([JANSSON], [jansson >= 2.13])
PKG_CHECK_MODULES([HWLOC], [hwloc >= 2.4])
PKG_CHECK_MODULES([SMARTCOLS], [smartcols])
PKG_CHECK_MODULES([CUNIT], [cunit], [have_cunit=yes], [have_cunit=no])
AM_CONDITIONAL([HAVE_CUNIT], [test "$have_cunit" = yes])

RDPMC_LIBPFM4
RDPMC_PAPI
RDPMC_LIKWID
RDPMC_PERF
RDPMC_VALGRIND
RDPMC_SANITIZERS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
