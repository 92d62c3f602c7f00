pid_file=data/postmaster.pid
signature="-D $folder/data"
stop_signal=INT
kill_signal=QUIT

serve() {
  launch "$server" -D "$folder/data"
}

# The eighth line is the server's state, which pg_ctl waits for too.
is_ready() {
  case $(sed -n 8p "$pid_file" 2>/dev/null) in
    ready* | standby*) return 0 ;;
  esac
  return 1
}

initialise() {
  printf '%s\n' "$password" >run/first-password
  "$binaries/initdb" -D "$folder/data" ${wal:+"--waldir=$wal"} -U bench -E UTF8 --locale=C \
    -A scram-sha-256 --pwfile=run/first-password >/dev/null
  rm run/first-password
  echo 'CREATE DATABASE bench' |
    "$server" --single -D "$folder/data" -c exit_on_error=on postgres >/dev/null
  printf 'host %s all all scram-sha-256\n' all replication >data/pg_hba.conf
  echo "include '../instance.conf'" >>data/postgresql.conf
}

# The slot makes the primary keep its WAL for as long as this standby is stopped.
copy_primary() {
  printf '*:*:*:bench:%s\n' "$password" >run/pgpass
  export PGPASSFILE="$folder/run/pgpass" PGCONNECT_TIMEOUT=15
  set -- -h "$primary_host" -p "$primary_port" -U bench --no-password --slot="$member"
  "$binaries/pg_receivewal" "$@" --create-slot --if-not-exists
  "$binaries/pg_basebackup" "$@" -D "$folder/data" ${wal:+"--waldir=$wal"} --checkpoint=fast
  : >data/standby.signal
}
