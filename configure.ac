AC_PREREQ([2.69])
AC_INIT([papi-rdpmc], [1.1])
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

RDPMC_LIBRARY([GLIB], [glib-2.0 >= 2.66], [glib.h], [g_file_set_contents_full], [glib-2.0])
RDPMC_REQUIRE([GLIB], [glib])
RDPMC_LIBRARY([JANSSON], [jansson >= 2.13], [jansson.h], [jansson_version_str], [jansson])
RDPMC_REQUIRE([JANSSON], [jansson])
RDPMC_LIBRARY([HWLOC], [hwloc >= 2.4], [hwloc.h], [hwloc_cpukinds_get_nr], [hwloc])
RDPMC_REQUIRE([HWLOC], [hwloc])
RDPMC_LIBRARY([SMARTCOLS], [smartcols], [libsmartcols.h], [scols_new_table], [smartcols])
RDPMC_REQUIRE([SMARTCOLS], [smartcols])
RDPMC_LIBRARY([CUNIT], [cunit], [CUnit/CUnit.h], [CU_add_suite], [cunit])
AM_CONDITIONAL([HAVE_CUNIT], [test "$have_CUNIT" = yes])
package_manager=$("$srcdir/tools/dependencies" manager)
AC_DEFINE_UNQUOTED([PACKAGE_MANAGER], ["$package_manager"], [apt-get, dnf, zypper or none.])
gnuplot_packages=RDPMC_PACKAGES([gnuplot])
AC_DEFINE_UNQUOTED([GNUPLOT_PACKAGES], ["$gnuplot_packages"], [What would bring gnuplot; or empty.])

RDPMC_LIBPFM4
RDPMC_PAPI
RDPMC_LIKWID
RDPMC_PERF
RDPMC_VALGRIND
RDPMC_SANITIZERS

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
