#!/bin/sh
# Takes Chromium's place for tabs.rs: hands its arguments over, and waits to be ended.
printf '%s\n' "$@" >"$LOCKSTEP_TAB.part"
mv "$LOCKSTEP_TAB.part" "$LOCKSTEP_TAB"
exec sleep 1000
