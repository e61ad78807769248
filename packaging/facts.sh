# shellcheck shell=sh disable=SC2034 # The scripts that source this use the variables.
# What the scripts of this folder share. They run at the top of the repository.
id=io.github.tracefin.tracefin
umask 022

# usage: version_of PROGRAM
version_of() { "$1" --version | cut -d ' ' -f 2; }

# The time of the source, so that it always gives the same package.
: "${SOURCE_DATE_EPOCH:=$(git log -1 --format=%ct 2>/dev/null || stat -c %Y go.mod)}"
export SOURCE_DATE_EPOCH
