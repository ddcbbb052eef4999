dnl Valgrind's tool SDK, for the virtual PMU.

AC_DEFUN([RDPMC_VALGRIND], [
AC_ARG_WITH([valgrind], [AS_HELP_STRING([--without-valgrind],
    [build no virtual PMU @<:@default: build it if pkg-config finds Valgrind@:>@])])
AS_CASE([$with_valgrind], [yes|no|""], [],
    [AC_MSG_ERROR([--with-valgrind takes no value; put Valgrind's lib/pkgconfig in PKG_CONFIG_PATH])])
have_valgrind=no
AS_IF([test "$with_valgrind" != no],
      [PKG_CHECK_MODULES([VALGRIND], [valgrind >= 3.19], [have_valgrind=yes], [have_valgrind=no])])
AS_IF([test "$have_valgrind" = yes], [
    dnl Debian's "valgrind" is a script that edits the environment; valgrind.bin is the program.
    AC_PATH_PROGS([VALGRIND_PROGRAM], [valgrind.bin valgrind], [],
                  [$($PKG_CONFIG --variable=exec_prefix valgrind)/bin])
    VALGRIND_ARCHIVES=$($PKG_CONFIG --variable=libdir valgrind)/valgrind
    AS_IF([test -n "$VALGRIND_PROGRAM" && test -f "$VALGRIND_ARCHIVES/libcoregrind-amd64-linux.a"],
          [], [have_valgrind=no])
])
AS_IF([test "$have_valgrind" = yes], [
    VALGRIND_INCLUDE=$($PKG_CONFIG --variable=includedir valgrind)
    VALGRIND_LOAD_ADDRESS=$($PKG_CONFIG --variable=valt_load_address valgrind)
    AS_IF([test -f "$VALGRIND_ARCHIVES/libgcc-sup-amd64-linux.a"],
          [VALGRIND_LIBS="$VALGRIND_LIBS -lgcc-sup-amd64-linux"])
    AC_DEFINE_UNQUOTED([VALGRIND_PROGRAM], ["$VALGRIND_PROGRAM"], [Valgrind's launcher.])
    AC_DEFINE_UNQUOTED([VALGRIND_VERSION], ["$($PKG_CONFIG --modversion valgrind)"],
                       [The Valgrind that the virtual PMU is linked with.])
], [test "$with_valgrind" = no], [vpmu_absence="configure was given --without-valgrind"], [
    vpmu_absence="configure found no tool SDK of Valgrind 3.19 or later"
    AS_IF([test "$with_valgrind" = yes], [AC_MSG_ERROR([$vpmu_absence; RDPMC_REMEDY([valgrind])])])
    vpmu_absence="$vpmu_absence (build again once it is there)" vpmu_packages=RDPMC_PACKAGES([valgrind])
])
AC_DEFINE_UNQUOTED([VPMU_PACKAGES], ["$vpmu_packages"], [What would bring Valgrind; or empty.])
AC_DEFINE_UNQUOTED([VPMU_ABSENCE], ["$vpmu_absence"], [Why there is no virtual PMU; or empty.])
AM_CONDITIONAL([HAVE_VALGRIND], [test "$have_valgrind" = yes])
AC_SUBST([VALGRIND_INCLUDE]) AC_SUBST([VALGRIND_LOAD_ADDRESS])
])
