dnl The unit tests and a second copy of the program are built with ASan and UBSan, where they link.

AC_DEFUN([RDPMC_SANITIZERS], [
AC_MSG_CHECKING([for ASan and UBSan])
SANITIZE="-fsanitize=address,undefined -fno-sanitize-recover=all -DPAPI_RDPMC_NO_NOTICE"
plain_CFLAGS=$CFLAGS
CFLAGS="$CFLAGS $SANITIZE"
AC_LINK_IFELSE([AC_LANG_PROGRAM()], [AC_MSG_RESULT([yes])], [AC_MSG_RESULT([no]); SANITIZE=])
CFLAGS=$plain_CFLAGS
AC_SUBST([SANITIZE])
])
