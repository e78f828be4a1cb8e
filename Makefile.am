ACLOCAL_AMFLAGS = -I m4

# Programs see the public headers only; the library and its tests also see lib/.
AM_CPPFLAGS = -I$(srcdir)/include -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=120 $(OPENCL_CFLAGS)
INTERNAL_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/lib -I$(builddir) $(JSON_C_CFLAGS) $(XXHASH_CFLAGS) \
	-DYK_HELPER_FOLDER='"$(pkglibexecdir)"'
AM_CFLAGS = -std=c11 -pthread -Wall -Wextra -Wconversion $(FINDINGS)
AM_CXXFLAGS = $(FINDINGS)

# So that a change in what configure finds rebuilds every object.
FINDINGS = -include $(builddir)/findings.h

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
check_LTLIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES = findings.h
EXTRA_DIST = bootstrap CHANGELOG.md README.md docs
TESTS =
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA =
pkginclude_HEADERS = include/yoke/yoke.h

# Tests link the internal library, which hides no symbol. One set of objects serves it and both forms of libyoke.
noinst_LTLIBRARIES = libinternal.la
libinternal_la_SOURCES =
libinternal_la_CPPFLAGS = $(INTERNAL_CPPFLAGS)
libinternal_la_CFLAGS = $(AM_CFLAGS) $(LIBRARY_CFLAGS)
libinternal_la_LIBTOOLFLAGS = --tag=disable-static
libinternal_la_LIBADD = $(OPENCL_LIBS) $(JSON_C_LIBS) $(XXHASH_LIBS) -lm

lib_LTLIBRARIES = libyoke.la
libyoke_la_SOURCES =
libyoke_la_LIBADD = libinternal.la
libyoke_la_LDFLAGS = -version-info 0:0:0 -no-undefined -export-symbols-regex '^yoke_'

if HAVE_CHECK
include tests/local.am
else
check-local dist-hook:
	@echo 'The tests need Check (Debian and Ubuntu: check). Install it and run configure again.' >&2; exit 1
endif

include lib/base/local.am
include lib/balance/local.am
include lib/access/local.am
include lib/config/local.am
include lib/platform/local.am
include lib/program/local.am
include lib/stream/local.am
include lib/memory/local.am
include lib/run/local.am
include lib/direct/local.am
include lib/primitives/local.am
include lib/mpi/local.am
include lib/icd/local.am
include kernels/local.am
include tools/local.am
include tools/analyze/local.am
include tools/mining/local.am
include tools/run/local.am
include examples/local.am
include bench/local.am
include packaging/local.am
