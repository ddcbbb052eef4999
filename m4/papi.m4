dnl libpfm4, the source of the private libpapi, and the stock libpapi that it is compared with.

AC_DEFUN([RDPMC_LIBPFM4], [
AC_ARG_WITH([libpfm4], [AS_HELP_STRING([--with-libpfm4=PREFIX],
    [use the libpfm4 in PREFIX/include and PREFIX/lib, for a CPU newer than the system's knows])])
AS_CASE([$with_libpfm4],
    [no], [AC_MSG_ERROR([libpfm4 is required])],
    [yes|""], [PFM_INCDIR=/usr/include
               PFM_LIBDIR=$(realpath "$(dirname "$($CC -print-file-name=libpfm.so)")")
               PFM_LIBS=-lpfm
               with_libpfm4=],
    [AS_IF([test -f "$with_libpfm4/include/perfmon/pfmlib.h"], [],
           [AC_MSG_ERROR([--with-libpfm4: $with_libpfm4/include/perfmon/pfmlib.h does not exist])])
     with_libpfm4=$(cd "$with_libpfm4" && pwd)
     PFM_INCDIR=$with_libpfm4/include
     PFM_LIBDIR=$with_libpfm4/lib
     PFM_CFLAGS=-I$PFM_INCDIR
     PFM_RPATH=-Wl,-rpath,$PFM_LIBDIR
     PFM_LIBS="-L$PFM_LIBDIR $PFM_RPATH -lpfm"])
AC_CHECK_LIB([pfm], [pfm_get_os_event_encoding], [:],
             [AC_MSG_ERROR([libpfm4 is missing; install libpfm4-dev])], [$PFM_LIBS])
AC_SUBST([PFM_INCDIR]) AC_SUBST([PFM_LIBDIR]) AC_SUBST([PFM_RPATH])
AC_SUBST([PFM_CFLAGS]) AC_SUBST([PFM_LIBS])
])

AC_DEFUN([RDPMC_PAPI], [
AC_ARG_WITH([papi-src], [AS_HELP_STRING([--with-papi-src=DIR|TARBALL],
    [build the component into this PAPI 7.x @<:@default: the distribution's source package@:>@])])
AS_IF([test -z "$with_papi_src"], [PAPI_SRC=],
      [test -e "$with_papi_src"], [PAPI_SRC=$(realpath "$with_papi_src")],
      [AC_MSG_ERROR([--with-papi-src: $with_papi_src does not exist])])
AC_SUBST([PAPI_SRC])

dnl Whoever brings another PAPI or libpfm4 wants PAPI's own methods measured with it too.
have_stock_papi=no
AS_IF([test -z "$PAPI_SRC$with_libpfm4"],
      [AC_CHECK_LIB([papi], [PAPI_hl_region_begin], [have_stock_papi=yes])])
AM_CONDITIONAL([HAVE_STOCK_PAPI], [test "$have_stock_papi" = yes])
])
