dnl LIKWID and perf. Without one, its rows are unavailable.

AC_DEFUN([RDPMC_LIKWID], [
AC_ARG_WITH([likwid], [AS_HELP_STRING([--with-likwid=PREFIX],
    [use the LIKWID installed in PREFIX @<:@default: the system's, if any@:>@])])
LIKWID_LIBS=-llikwid
AS_CASE([$with_likwid], [yes|no|""], [],
    [AS_IF([test -f "$with_likwid/include/likwid.h"], [],
           [AC_MSG_ERROR([--with-likwid: $with_likwid/include/likwid.h does not exist])])
     with_likwid=$(cd "$with_likwid" && pwd)
     LIKWID_CFLAGS="-isystem $with_likwid/include"
     LIKWID_LIBS="-L$with_likwid/lib -Wl,-rpath,$with_likwid/lib -llikwid"])
have_likwid=no
AS_IF([test "$with_likwid" != no],
      [AC_CHECK_LIB([likwid], [likwid_markerGetRegion], [have_likwid=yes],
                    [AS_IF([test -n "$with_likwid"], [AC_MSG_ERROR([cannot link with LIKWID])])],
                    [$LIKWID_LIBS])])
dnl Before 5.3 the library cannot tell its version; only the head of its header does.
AS_CASE([$with_likwid], [/*], [likwid_header=$with_likwid/include/likwid.h],
        [likwid_header=/usr/include/likwid.h])
likwid_release=$(sed -n 's/^ \* *Version: *\(@<:@0-9@:>@@<:@0-9.@:>@*\).*/\1/p' "$likwid_header" 2>/dev/null)
AC_DEFINE_UNQUOTED([LIKWID_RELEASE], ["${likwid_release:-5.x}"], [The version of LIKWID.])
AM_CONDITIONAL([HAVE_LIKWID], [test "$have_likwid" = yes])
AC_SUBST([LIKWID_CFLAGS]) AC_SUBST([LIKWID_LIBS])
])

AC_DEFUN([RDPMC_PERF], [
AC_ARG_WITH([perf], [AS_HELP_STRING([--with-perf=PROGRAM],
    [run this perf @<:@default: the one on PATH at run time@:>@])])
AS_CASE([$with_perf], [yes|""], [with_perf=perf], [no], [with_perf=])
AC_DEFINE_UNQUOTED([PERF_PROGRAM], ["$with_perf"], [The perf to run; empty for none.])
])
