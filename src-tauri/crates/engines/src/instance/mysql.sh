
initialise() {
  first_statements >run/first.sql
  # It was made without a password.
  echo 'ALTER USER root@localhost ACCOUNT LOCK;' >>run/first.sql
  "$server" "$signature" --initialize-insecure --init-file="$folder/run/first.sql"
  rm run/first.sql
}
