
cd "$folder" || exit

# Becomes the server's account, and leaves behind the caller's PGPORT, MYSQL_PWD and the like.
if [ "$2" != inside ]; then
  [ "$(id -u)" = 0 ] || become=
  PATH=$PATH:/usr/sbin:/sbin
  exec $become env -i PATH="$PATH" LC_ALL=C ${LD_LIBRARY_PATH:+"LD_LIBRARY_PATH=$LD_LIBRARY_PATH"} \
    /bin/sh control "$1" inside
fi
umask 077

# A zombie is dead, even if nobody reaps it, once all its threads have ended.
lives() {
  if [ ! -d /proc/self ]; then
    ps -o stat= -p "$1" | grep -qv Z
    return
  fi
  { read -r state <"/proc/$1/stat"; } 2>/dev/null || return
  case ${state##*) } in
    Z*) set -- "/proc/$1"/task/* && [ $# -gt 1 ] ;;
  esac
}

command_of() {
  if [ -d /proc/self ]; then
    tr '\0' ' ' <"/proc/$1/cmdline"
  else
    LC_ALL=en_US.UTF-8 ps -ww -o args= -p "$1"
  fi 2>/dev/null
}

has_server_name() {
  { read -r name <"/proc/$1/comm"; } 2>/dev/null && [ "$name" = "${server##*/}" ]
}

# It has given up its memory, or SIGKILL (bit 9) is on its way.
is_dying() {
  [ -z "$(command_of "$1")" ] || grep -qs '^ShdPnd:.*[13579bdf]..$' "/proc/$1/status"
}

noted_pids() {
  for file in "$pid_file" run/launched; do
    sed -n '1{/^[0-9][0-9]*$/p;}' "$file" 2>/dev/null
  done
}

# Sets $pid. After a reboot, a noted number may be any other process's.
find_server() {
  for pid in $(noted_pids); do
    lives "$pid" && ! is_dying "$pid" || continue
    [ "/proc/$pid/cwd" -ef data ] && has_server_name "$pid" && return
    command_of "$pid" | grep -qF -e "$signature" && return
  done
  return 1
}

# A killed server holds its port while it frees its memory, and may leave children at work.
clear_remains() {
  for pid in $(noted_pids); do
    while lives "$pid" && has_server_name "$pid" && is_dying "$pid"; do sleep 0.02; done
  done
  if [ -e "$pid_file" ]; then
    for process in /proc/[0-9]*; do
      pid=${process#/proc/}
      if [ "$process/cwd" -ef data ] && has_server_name "$pid"; then
        kill -KILL "$pid" 2>/dev/null
        while lives "$pid"; do sleep 0.02; done
      fi
    done
  fi
  rm -f "$pid_file" run/launched run/stopping run/*.lock
}

# In a session of its own, so that it outlives whoever started it.
launch() {
  wc -c <server.log >run/log-start
  detach=setsid
  command -v setsid >/dev/null || { detach= && set -m; }
  $detach /bin/sh -c 'echo $$ >run/launched; exec "$@"' sh "$@" </dev/null >>server.log 2>&1 &
  pid=$!
}

new_log() {
  tail -c "+$(($(cat run/log-start 2>/dev/null) + 1))" server.log
}

# Sends $1 until the server has gone, since one that is still starting may miss it. After $2
# seconds, if given, it is killed.
end_server() {
  if find_server; then
    true >run/stopping
    waited=0
    while lives "$pid"; do
      if [ $((waited % 50)) = 0 ]; then
        [ -n "$2" ] && [ "$waited" -ge $(($2 * 50)) ] && set -- KILL
        kill "-$1" "$pid" 2>/dev/null && kill -CONT "$pid" 2>/dev/null
      fi
      waited=$((waited + 1))
      sleep 0.02
    done
  fi
  clear_remains
}

start() {
  [ -e run/stopping ] && end_server "$stop_signal"
  find_server || { clear_remains && serve; } || exit
  until is_ready; do
    if ! lives "$pid"; then
      echo 'The server ended while it was starting. Its log says:' >&2
      new_log | tail -n 20 >&2
      exit 1
    fi
    sleep 0.02
  done
}

case $1 in
  start) start ;;
  stop) end_server "$stop_signal" ;;
  kill) end_server "$kill_signal" 10 ;;
  initialise | copy_primary)
    set -e
    [ -z "$(ls -A data)" ] || { echo "$folder/data is not empty." >&2 && exit 1; }
    read -r password
    "$1"
    ;;
  *) echo 'Usage: sh control start|stop' >&2 && exit 2 ;;
esac
