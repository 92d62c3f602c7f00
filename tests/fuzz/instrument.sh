#!/bin/sh
# Cargo's RUSTC_WORKSPACE_WRAPPER: gives our own crates the coverage counters that guide libFuzzer,
# and optimises them a little, so that more inputs are tried.
case $CARGO_CRATE_NAME in
  dbdyno_*)
    set -- "$@" -Copt-level=1 -Cdebug-assertions=off -Coverflow-checks=on -Cpasses=sancov-module
    for option in level=4 inline-8bit-counters pc-table trace-compares; do
      set -- "$@" "-Cllvm-args=-sanitizer-coverage-$option"
    done
    ;;
esac
exec "$@"
