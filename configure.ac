AC_INIT([Waystone], [0.1.0], [], [waystone])
AC_CONFIG_SRCDIR([src/base/error.h])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
: ${ARFLAGS=cr}
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_PROG_RANLIB
AC_DEFINE([_GNU_SOURCE])

PKG_CHECK_MODULES([DEPS],
    [libpq >= 14 libmicrohttpd >= 0.9.75 jansson >= 2.13 libsodium inih expat zlib libzstd libpcre2-8 gnutls nettle
     libjwt >= 1.10 libjwt < 2 liburing >= 2.2])
AC_CHECK_LIB([wslay], [wslay_event_recv], [], [AC_MSG_ERROR([wslay is missing (Debian: libwslay-dev)])])
AC_CHECK_DECLS([ini_max_line], [], [], [[#include <ini.h>]])
AC_ARG_WITH([nats], [AS_HELP_STRING([--without-nats], [leave out --nats and --edge, and with them libnats])])
AS_IF([test "x$with_nats" != xno],
    [PKG_CHECK_MODULES([NATS], [libnats >= 3.4], [],
        [AC_MSG_ERROR([libnats is missing (Debian: libnats-dev); one server needs none, so --without-nats also works])])])
AM_CONDITIONAL([WITH_NATS], [test "x$with_nats" != xno])
PKG_CHECK_MODULES([CHECK], [check], [], [AC_MSG_WARN([Check is missing: "make check" needs it])])

dnl The system's comes first, since that is the one that Debian's python3-* packages are for.
AC_ARG_VAR([PYTHON], [the Python that runs the end-to-end tests])
AC_PATH_PROG([PYTHON], [python3], [python3], [/usr/bin:$PATH])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "x$enable_werror" = xyes], [WERROR=-Werror])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
