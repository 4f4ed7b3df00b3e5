#!/bin/sh
# Usage: use_memory.sh DELAY_S SIZE_MIB DURATION_S
# After DELAY_S, keeps SIZE_MIB resident for DURATION_S: dd fills its buffer, then blocks on the pipe.
sleep "$1"
# shellcheck disable=SC2216 # sleep must not read the pipe.
dd if=/dev/zero bs="$2M" count=1 status=none | sleep "$3"
