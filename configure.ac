AC_PREREQ([2.69])
AC_INIT([Yoke], [0.1.0], [], [yoke])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([include/yoke/yoke.h])
AM_INIT_AUTOMAKE([foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT

PKG_CHECK_MODULES([OPENCL], [OpenCL])
PKG_CHECK_MODULES([JSON_C], [json-c >= 0.15])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8])
PKG_CHECK_MODULES([CHECK], [check])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
