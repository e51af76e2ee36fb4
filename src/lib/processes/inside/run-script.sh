#!/bin/sh
# Stands in for a skill's command that is a script, which finds its neighbours by its own path. It is started through a
# link called NAME, beside which NAME.EXTENSION leads to the script.
for kind in sh:bash py:python3 js:node mjs:node cjs:node; do
  script=$(readlink "$0.${kind%:*}") && break
done
# The first line may be absent, or name an interpreter on the author's machine.
named=$(sed -n '1{s,^#! */usr/bin/env  *\(-S  *\)*,#!,;s,^#! *\([^ ]*\).*,\1,p;};q' "$script")
[ -n "$named" ] && [ -x "$script" ] && command -v "$named" >/dev/null && exec "$script" "$@"
exec "${kind#*:}" "$script" "$@"
