dnl YOKE_RECORD_FINDINGS
dnl Makes findings.h, which holds a checksum of every variable and conditional that configure passes to make,
dnl and is touched only when that changes. Every object includes it, since make knows nothing of flags.
AC_DEFUN([YOKE_RECORD_FINDINGS],
  [AC_CONFIG_COMMANDS_PRE([yoke_findings=$(for yoke_name in $ac_subst_vars; do
       eval "printf '%s\n' \"$yoke_name=\$$yoke_name\""
     done | cksum)])
   AC_CONFIG_COMMANDS([findings.h],
     [echo "/* $yoke_findings */" >findings.tmp
      AS_IF([cmp -s findings.tmp findings.h], [rm findings.tmp], [mv findings.tmp findings.h])],
     [yoke_findings='$yoke_findings'])])
