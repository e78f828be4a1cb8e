dnl YOKE_CHECK_MPI
dnl Sets MPI_CFLAGS, MPI_LIBS, MPIEXEC, have_mpi and the conditional HAVE_MPI. The first module that pkg-config
dnl knows wins; mpi-c is the system's default on Debian.
AC_DEFUN([YOKE_CHECK_MPI],
  [AC_ARG_WITH([mpi], [AS_HELP_STRING([--without-mpi], [leave out libyoke-mpi (default: build it if MPI is found)])])
   have_mpi="no: it needs Open MPI or MPICH (Debian and Ubuntu: libopenmpi-dev)"
   AS_IF([test "$with_mpi" = no], [have_mpi=no],
     [for yoke_mpi_module in mpi-c ompi-c mpich; do
        PKG_CHECK_EXISTS([$yoke_mpi_module], [break])
      done
      PKG_CHECK_MODULES([MPI], [$yoke_mpi_module], [have_mpi=yes], [:])])
   AS_IF([test "$with_mpi" = yes && test "$have_mpi" != yes],
     [AC_MSG_ERROR([MPI was not found: set PKG_CONFIG_PATH, or MPI_CFLAGS and MPI_LIBS])])
   AC_ARG_VAR([MPIEXEC], [the MPI launcher that the tests use])
   AC_PATH_PROGS([MPIEXEC], [mpiexec mpirun])
   AM_CONDITIONAL([HAVE_MPI], [test "$have_mpi" = yes])
   AC_CONFIG_FILES([yoke-mpi.pc:lib/mpi/yoke-mpi.pc.in])])
