pid_file=run/server.pid
signature="--defaults-file=$folder/my.cnf"
stop_signal=TERM
kill_signal=KILL

serve() {
  launch "$server" "$signature"
}

# The pid file comes a moment before the server is ready. The log says when, unless a knob has
# changed its language; then it is enough that the server has lived on for a while.
is_ready() {
  [ -s "$pid_file" ] || return
  looks=$((looks + 1))
  new_log | grep -q ': ready for connections' || [ "$looks" -gt 150 ]
}

first_statements() {
  printf '%s\n' 'CREATE DATABASE bench;' \
    "CREATE USER bench@'%' IDENTIFIED BY '$password';" \
    "GRANT ALL ON *.* TO bench@'%' WITH GRANT OPTION;"
}
