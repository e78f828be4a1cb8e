dnl YOKE_MISSING(WHAT, DEBIAN-PACKAGE)
dnl Notes something that Yoke cannot be built without, for YOKE_REPORT_MISSING.
AC_DEFUN([YOKE_MISSING], [yoke_missing="$yoke_missing
  $1 (Debian and Ubuntu: $2)"])

dnl YOKE_REPORT_MISSING
dnl Stops with one list of all that is missing.
AC_DEFUN([YOKE_REPORT_MISSING],
  [AS_IF([test -n "$yoke_missing"], [AC_MSG_ERROR([Yoke needs these, which are missing:$yoke_missing])])])

dnl YOKE_CHECK_LIBRARY(PREFIX, MODULE, HEADER, LIBRARY, FUNCTION, IF-FOUND, IF-NOT)
dnl Sets PREFIX_CFLAGS and PREFIX_LIBS for a library that often comes without a pkg-config file.
AC_DEFUN([YOKE_CHECK_LIBRARY],
  [yoke_found=no
   PKG_CHECK_MODULES([$1], [$2], [yoke_found=yes],
     [AC_CHECK_HEADER([$3], [AC_CHECK_LIB([$4], [$5], [yoke_found=yes $1_LIBS=-l$4])])])
   AS_IF([test "$yoke_found" = yes], [$6], [$7])])
