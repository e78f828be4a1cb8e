AC_PREREQ([2.69])
AC_INIT([Yoke], [0.1.0], [], [yoke])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_SRCDIR([include/yoke/yoke.h])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CXX
AM_PROG_AR
LT_INIT
AM_CONDITIONAL([HAVE_SHARED], [test "$enable_shared" = yes])

dnl Only yoke_* is exported, so calls inside the library may be inlined.
AX_CHECK_COMPILE_FLAG([-fno-semantic-interposition], [LIBRARY_CFLAGS=-fno-semantic-interposition], [], [-Werror])
AC_SUBST([LIBRARY_CFLAGS])

AC_ARG_ENABLE([debug], [AS_HELP_STRING([--enable-debug], [check the library's invariants, and abort if one is broken])])
AS_IF([test "$enable_debug" = yes], [AC_DEFINE([YOKE_DEBUG])])

dnl What the library needs.
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [YOKE_MISSING([pkg-config], [pkg-config])])
YOKE_CHECK_LIBRARY([OPENCL], [OpenCL], [CL/cl.h], [OpenCL], [clGetPlatformIDs], [],
  [YOKE_MISSING([the OpenCL headers and ICD loader], [ocl-icd-opencl-dev])])
PKG_CHECK_MODULES([JSON_C], [json-c >= 0.15], [], [YOKE_MISSING([json-c 0.15 or later], [libjson-c-dev])])
PKG_CHECK_MODULES([XXHASH], [libxxhash >= 0.8], [], [YOKE_MISSING([xxHash 0.8 or later], [libxxhash-dev])])
AC_SEARCH_LIBS([dladdr1], [dl])
YOKE_CHECK_LLVM
YOKE_REPORT_MISSING

dnl What only some parts need.
YOKE_CHECK_LIBRARY([CSV], [libcsv], [csv.h], [csv], [csv_parse], [have_csv=yes],
  [have_csv="no: they need libcsv (Debian and Ubuntu: libcsv-dev)"])
PKG_CHECK_MODULES([ZLIB], [zlib], [], [have_csv="no: they need zlib (Debian and Ubuntu: zlib1g-dev)"])
AM_CONDITIONAL([HAVE_CSV], [test "$have_csv" = yes])

YOKE_CHECK_MPI

PKG_CHECK_MODULES([CHECK], [check >= 0.15], [have_check=yes],
  [have_check="no: they need Check 0.15 or later (Debian and Ubuntu: check)"])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])

dnl A peer for yoke-bench. Its headers count as the system's, which keeps their warnings out.
AC_ARG_WITH([starpu], [AS_HELP_STRING([--without-starpu], [do not compare with StarPU in yoke-bench])])
AS_IF([test "$with_starpu" != no], [PKG_CHECK_MODULES([STARPU], [starpu-1.3],
  [STARPU_CPPFLAGS="-DHAVE_STARPU $(echo " $STARPU_CFLAGS" | sed 's/ -I/ -isystem /g')"], [:])])
AC_SUBST([STARPU_CPPFLAGS])

AC_ARG_WITH([boost], [AS_HELP_STRING([--without-boost], [do not compare with Boost.Compute in yoke-bench])])
AC_LANG_PUSH([C++])
AS_IF([test "$with_boost" != no], [AC_CHECK_HEADER([boost/compute/version.hpp], [have_boost=yes])])
AC_CHECK_HEADER([oclgrind/Plugin.h], [have_oclgrind_headers=yes])
AC_LANG_POP([C++])
AM_CONDITIONAL([HAVE_OCLGRIND_HEADERS], [test "$have_oclgrind_headers" = yes])
AM_CONDITIONAL([HAVE_BOOST_COMPUTE], [test "$have_boost" = yes])

dnl Programs linked through yoke.pc find the library in any prefix.
AS_IF([test "$prefix" != /usr], [PC_RPATH=' -Wl,-rpath,${libdir}'])
AC_SUBST([PC_RPATH])

YOKE_RECORD_FINDINGS
AC_CONFIG_FILES([Makefile yoke.pc:packaging/yoke.pc.in])
AC_OUTPUT

AC_MSG_NOTICE([Yoke $PACKAGE_VERSION will be installed in $prefix
  yoke-kmeans, yoke-sparsegrid: $have_csv
  libyoke-mpi:                  $have_mpi
  tests:                        $have_check])
