dnl LIKWID and perf. Without one, its rows are unavailable.

AC_DEFUN([RDPMC_LIKWID], [
AC_ARG_WITH([likwid], [AS_HELP_STRING([--with-likwid=PREFIX],
    [use the LIKWID installed in PREFIX @<:@default: the one that the compiler finds, if any@:>@])])
have_LIKWID=no likwid_packages= likwid_absence="configure was given --without-likwid"
AS_IF([test "$with_likwid" != no], [
    RDPMC_LIBRARY([LIKWID], [likwid], [likwid.h], [likwid_markerGetRegion], [likwid], [$with_likwid])
    likwid_packages=RDPMC_PACKAGES([likwid])
    likwid_absence="configure found no LIKWID 5.2 or later (build again once it is there)"])
AS_IF([test "$have_LIKWID" = yes], [
    likwid_absence= likwid_packages=
    dnl Before 5.3 only a comment tells the version, and from 5.5 on only the macro does.
    likwid_release=$(sed -n -e 's/^ \* *Version: *\(@<:@0-9@:>@@<:@0-9.@:>@*\).*/\1/p' \
        -e 's/^.define LIKWID_VERSION "\(@<:@0-9@:>@@<:@0-9.@:>@*\).*/\1/p' "$LIKWID_HEADER" | tail -n 1)])
AC_DEFINE_UNQUOTED([LIKWID_RELEASE], ["${likwid_release:-5.x}"], [The version of LIKWID.])
AC_DEFINE_UNQUOTED([LIKWID_PACKAGES], ["$likwid_packages"], [What would bring LIKWID; or empty.])
AC_DEFINE_UNQUOTED([LIKWID_ABSENCE], ["$likwid_absence"], [Why there is no LIKWID; or empty.])
AM_CONDITIONAL([HAVE_LIKWID], [test "$have_LIKWID" = yes])
])

AC_DEFUN([RDPMC_PERF], [
AC_ARG_WITH([perf], [AS_HELP_STRING([--with-perf=PROGRAM],
    [run this perf @<:@default: the one on PATH at run time@:>@])])
AS_CASE([$with_perf], [yes|""], [with_perf=perf], [no], [with_perf=])
AC_DEFINE_UNQUOTED([PERF_PROGRAM], ["$with_perf"], [The perf to run; empty for none.])
perf_packages=
AS_IF([test "$with_perf" = perf], [perf_packages=RDPMC_PACKAGES([perf])])
AC_DEFINE_UNQUOTED([PERF_PACKAGES], ["$perf_packages"], [What would bring perf; or empty.])
])
