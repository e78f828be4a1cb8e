dnl YOKE_CHECK_LLVM
dnl Sets LLVM_CFLAGS, LLVM_LIBS, CLANG and CLANG_HEADERS for the helper program. All are of one release, 14 or later.
AC_DEFUN([YOKE_CHECK_LLVM],
  [AC_ARG_VAR([LLVM_CONFIG], [llvm-config of the LLVM that the helper program uses])
   AC_ARG_VAR([LLVM_CFLAGS], [compiler flags for the C APIs of LLVM and libclang, overriding llvm-config])
   AC_ARG_VAR([LLVM_LIBS], [linker flags for LLVM and libclang, overriding llvm-config])
   AC_ARG_VAR([CLANG], [the clang of the same release as that LLVM])
   AC_MSG_CHECKING([for LLVM and clang])
   for yoke_config in ${LLVM_CONFIG:-llvm-config $(seq -f 'llvm-config-%g' 21 -1 14)}; do
     test -z "$LLVM_LIBS" || break
     yoke_release=$($yoke_config --version 2>/dev/null | cut -d . -f 1)
     test "${yoke_release:-0}" -ge 14 && test -f "$($yoke_config --includedir)/llvm-c/Core.h" || continue
     test -f "$($yoke_config --includedir)/clang-c/Index.h" || continue
     yoke_clang=${CLANG:-$($yoke_config --bindir)/clang}
     command -v "$yoke_clang" >/dev/null || continue
     CLANG=$yoke_clang
     LLVM_CFLAGS="-isystem $($yoke_config --includedir)"
     LLVM_LIBS="$($yoke_config --ldflags --libs --system-libs core bitreader passes | tr '\n' ' ')"
     LLVM_LIBS="$LLVM_LIBS -lclang -Wl,-rpath,$($yoke_config --libdir)"
   done
   AC_MSG_RESULT([${CLANG:-no}])
   AC_SUBST([CLANG_HEADERS], ["$(${CLANG:-false} -print-resource-dir 2>/dev/null)/include"])
   AS_IF([test -z "$LLVM_LIBS" || test -z "$CLANG"],
     [YOKE_MISSING([clang, libclang and LLVM of one release, 14 or later], [clang libclang-dev llvm-dev])])])
