
initialise() {
  for installer in "$binaries"/../bin/mariadb-install-db "$binaries"/../scripts/mariadb-install-db \
    "$binaries"/../bin/mysql_install_db "$binaries"/../scripts/mysql_install_db; do
    [ -x "$installer" ] && break
  done
  # It splits the path of an option file at spaces, so it is given none.
  TMPDIR="$folder/run" "$installer" --no-defaults --basedir="${binaries%/*}" \
    --datadir="$folder/data" --auth-root-authentication-method=socket --skip-test-db --force \
    >/dev/null
  { echo 'FLUSH PRIVILEGES;' && first_statements; } | "$server" "$signature" --bootstrap
}
