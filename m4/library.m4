dnl Finds a library through pkg-config or else the compiler's own paths, as modules set them.

dnl RDPMC_LIBRARY(NAME, MODULE, HEADER, FUNCTION, LIBRARY, [PREFIX])
dnl Sets have_NAME, NAME_CFLAGS, NAME_LIBS, NAME_LIBDIR and NAME_HEADER, the header's path. Outside
dnl the system's folders NAME_LIBS has an rpath, so the programs run without the module.
AC_DEFUN([RDPMC_LIBRARY], [
AS_CASE(["$6"], [yes|""], [PKG_CHECK_MODULES([$1], [$2], [], [$1_LIBS=-l$5])],
    [AS_IF([test -f "$6/include/$3"], [], [AC_MSG_ERROR([$6/include/$3 does not exist])])
     rdpmc_prefix=$(cd "$6" && pwd)
     $1_CFLAGS=-I$rdpmc_prefix/include
     $1_LIBS="-L$rdpmc_prefix/lib -L$rdpmc_prefix/lib64 -l$5"])
AC_MSG_CHECKING([where lib$5 with $4 is])
cat >conftest.c <<EOF
@%:@include <$3>
void *volatile used = (void *)$4;
int main(void) { return 0; }
EOF
AS_IF([$CC ${$1_CFLAGS} $CPPFLAGS $LDFLAGS -H -Wl,--trace conftest.c -o conftest ${$1_LIBS} >conftest.out 2>&1], [
    have_$1=yes
    $1_HEADER=$(sed -n 's|^\. \(.*/$3\)$|\1|p' conftest.out)
    $1_LIBDIR=$(sed -n -e 's/^-l.* (//' -e 's,/lib$5\.\(so\|a\).*,,p' conftest.out | head -n 1)
    $1_LIBDIR=$(realpath "${$1_LIBDIR}")
    AS_CASE([${$1_LIBDIR}], [/lib|/lib64|/usr/lib|/usr/lib64|/usr/lib/x86_64-linux-gnu], [],
            [$1_LIBS="-Wl,-rpath,${$1_LIBDIR} ${$1_LIBS}"])
    AC_MSG_RESULT([${$1_LIBDIR}])
], [
    have_$1=no $1_CFLAGS= $1_LIBS=
    grep -v '^\.\.* ' conftest.out >&AS_MESSAGE_LOG_FD
    AC_MSG_RESULT([nowhere])
    AS_IF([test -n "$6"], [AC_MSG_ERROR([cannot link with lib$5; config.log says why])])
])
rm -f conftest conftest.c conftest.out
])

dnl RDPMC_REMEDY(KEY): the shell text that says how to get a row of tools/dependencies.
AC_DEFUN([RDPMC_REMEDY], [$("$srcdir/tools/dependencies" remedy $1)])

dnl RDPMC_PACKAGES(KEY): the shell text that names its packages here; empty if there are none.
AC_DEFUN([RDPMC_PACKAGES], [$("$srcdir/tools/dependencies" packages $1 | xargs)])

dnl RDPMC_REQUIRE(NAME, KEY)
AC_DEFUN([RDPMC_REQUIRE], [
AS_IF([test "$have_$1" = yes], [],
      [AC_MSG_ERROR([found no $("$srcdir/tools/dependencies" names $2); RDPMC_REMEDY([$2])])])
])
