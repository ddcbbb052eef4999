dnl libpfm4, the source of the private libpapi, and the stock libpapi that it is compared with.

AC_DEFUN([RDPMC_LIBPFM4], [
AC_ARG_WITH([libpfm4], [AS_HELP_STRING([--with-libpfm4=PREFIX],
    [use the libpfm4 in PREFIX/include and PREFIX/lib, for a CPU newer than the system's knows])])
AS_CASE([$with_libpfm4], [no], [AC_MSG_ERROR([libpfm4 is required])], [yes], [with_libpfm4=])
RDPMC_LIBRARY([PFM], [libpfm4], [perfmon/pfmlib.h], [pfm_get_os_event_encoding], [pfm], [$with_libpfm4])
RDPMC_REQUIRE([PFM], [libpfm4])
PFM_INCDIR=$(realpath "${PFM_HEADER%/perfmon/pfmlib.h}")
AS_CASE([$PFM_LIBS], [-Wl,-rpath,*], [PFM_RPATH=-Wl,-rpath,$PFM_LIBDIR])
AC_SUBST([PFM_INCDIR]) AC_SUBST([PFM_LIBDIR]) AC_SUBST([PFM_RPATH])
])

AC_DEFUN([RDPMC_PAPI], [
AC_ARG_WITH([papi-src], [AS_HELP_STRING([--with-papi-src=DIR|TARBALL],
    [build the component into this PAPI 7.x @<:@default: the distribution's source package@:>@])])
AS_IF([test -z "$with_papi_src"], [PAPI_SRC=],
      [test -e "$with_papi_src"], [PAPI_SRC=$(realpath "$with_papi_src")],
      [AC_MSG_ERROR([--with-papi-src: $with_papi_src does not exist])])
AC_SUBST([PAPI_SRC])

AC_ARG_WITH([papi-components], [AS_HELP_STRING([--with-papi-components=A,B],
    [PAPI's optional components to build beside ours, for programs that use them
     @<:@default: sde@:>@])], [], [with_papi_components=sde])
AS_CASE([$with_papi_components], [no], [with_papi_components=],
        [yes|*[[!a-z0-9_,]]*], [AC_MSG_ERROR([--with-papi-components takes names such as rapl,net])])
AC_SUBST([PAPI_COMPONENTS], [$with_papi_components])

AC_ARG_WITH([stock-papi], [AS_HELP_STRING([--with-stock-papi@<:@=PREFIX@:>@],
    [measure PAPI's own methods in this installed PAPI 7.x @<:@default: the one that the compiler
     finds; with another PAPI source or libpfm4, the private one@:>@])])
have_STOCK_PAPI=no
dnl Whoever brings another PAPI or libpfm4 wants PAPI's own methods measured with it too.
AS_IF([test "${with_stock_papi:-no}" != no || test -z "$with_stock_papi$PAPI_SRC$with_libpfm4"],
      [RDPMC_LIBRARY([STOCK_PAPI], [papi], [papi.h], [PAPI_hl_region_begin], [papi], [$with_stock_papi])])
AS_IF([test "$have_STOCK_PAPI" = yes && ! grep -q 'PAPI_VERSION_NUMBER(7,' "$STOCK_PAPI_HEADER"],
      [AS_IF([test -n "$with_stock_papi"], [AC_MSG_ERROR([$STOCK_PAPI_HEADER is not that of PAPI 7.x])])
       have_STOCK_PAPI=no])
AM_CONDITIONAL([HAVE_STOCK_PAPI], [test "$have_STOCK_PAPI" = yes])
])
