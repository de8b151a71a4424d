#!/bin/sh
# Usage: embed.sh SYMBOL FILE...
# Prints C source that defines SYMBOL as an EmbeddedFile array (see embedded.h).
set -eu
symbol=$1
shift
echo '#include "base/embedded.h"'
number=0
for file; do
    number=$((number + 1))
    echo "static const unsigned char file_${number}[] = {"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0};'
done
echo "const EmbeddedFile ${symbol}[] = {"
number=0
for file; do
    number=$((number + 1))
    echo "{\"${file##*/}\", (const char *)file_$number, sizeof file_$number - 1},"
done
echo '{0, 0, 0}};'
