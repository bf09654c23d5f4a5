#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2030,SC2031,SC2154  # inner shells expand; each test is a subshell; run sets $stderr
# redact on plain input: its flags, its encodings, what it learns from its surroundings, and its cache.

load ../helper

MARKER='[REDACTED:github-token]'

@test "stdin and operands, line for line, with clean lines untouched" {
  printf 'caf\303\251 \377\r\n\n{"a": "%s"}\r\nlast' "$TOKEN" >one
  printf 'caf\303\251 \377\r\n\n{"a": "%s"}\r\nlast' "$MARKER" >expected
  redact <one | cmp - expected
  redact expected | cmp - expected
  put two "two $TOKEN"
  same "$(redact two - two <<<piped)" "two $MARKER"$'\npiped\n'"two $MARKER"
}

@test "an escape that JSON does not have costs nothing" {
  put odd "{\"a\": \"C:\\data \\q $TOKEN\"}"
  same "$(redact odd)" "{\"a\": \"C:\\data \\q $MARKER\"}"
}

@test "an operand that cannot be read costs no other" {
  put good "$TOKEN"
  run -1 --separate-stderr redact gone . good
  same "$output" "$MARKER"
  same "$stderr" $'redact: gone: No such file or directory\nredact: .: is a directory'
}

@test "--check names each finding, never its value, and exits 3" {
  put dirty clean "key $TOKEN" "in $HOME/src"
  put clean "key $MARKER"
  run -3 redact --check clean dirty
  same "${lines[0]}" "dirty:2: github-token"
  has "${lines[1]}" "dirty:3: "
  same "${#lines[@]}" 2
  run -0 redact --check clean
  same "$output" ""
  run -1 redact --check dirty gone
}

@test "the home and the git e-mail address are masked, unless --secrets-only" {
  git config --global user.email alice@corp.example
  text="$HOME/a /home/alice/b /Users/alice/c /home/alicia alice@corp.example bob@corp.example"
  # shellcheck disable=SC2088
  same "$(redact <<<"$text")" "~/a ~/b ~/c /home/alicia [REDACTED:git-email] bob@corp.example"
  same "$(redact --secrets-only <<<"$text $TOKEN")" "$text $MARKER"
}

@test "a repository's own git e-mail address is masked too" {
  git config --global user.email alice@home.example
  new_repository
  git config user.email alice@work.example
  same "$(redact <<<"alice@home.example alice@work.example")" "[REDACTED:git-email] [REDACTED:git-email]"
}

@test "--mask adds the name, other e-mail addresses and IP addresses" {
  git config --global user.name "Alice Liddell"
  text="Alice Liddell, bob@corp.example, 203.0.113.7"
  same "$(redact <<<"$text")" "$text"
  same "$(redact --mask name <<<"$text")" "[REDACTED:git-name], bob@corp.example, 203.0.113.7"
  same "$(redact --mask email,ip <<<"$text")" "Alice Liddell, [REDACTED:email-address], [REDACTED:ip-address]"
  same "$(AFTERLOG_MASK=ip redact <<<"$text")" "Alice Liddell, bob@corp.example, [REDACTED:ip-address]"
}

@test "--no-context ignores the directory, git and the environment" {
  one=$(fake '{alnum:20}7') two=$(fake '{alnum:20}7')
  export SERVICE_TOKEN=$one
  put .env "DB_PASSWORD=$two"
  rule .afterlog/pii.json codename Falcon
  git config --global user.email alice@corp.example
  text="$one, $two, Falcon, alice@corp.example"
  same "$(redact <<<"$text")" "[REDACTED:known-value], [REDACTED:known-value], [REDACTED:codename], [REDACTED:git-email]"
  same "$(redact --no-context <<<"$text $TOKEN")" "$text $MARKER"
}

@test "--list-rules gives each rule once, with where to rotate, and the project's" {
  rule .afterlog/pii.json codename Falcon
  redact --list-rules >rules
  [ "$(wc -l <rules)" -gt 200 ]
  same "$(cut -f 1 rules | sort | uniq -d)" ""
  same "$(awk -F '\t' 'NF != 4' rules)" ""
  has "$(grep '^github-token' rules | cut -f 4)" github.com
  same "$(tail -n 1 rules | cut -f 1,2)" $'codename\tpii.json'
}

@test "UTF-16 and UTF-32 are decoded or refused aloud, never passed unscanned" {
  for encoding in UTF-16LE UTF-16BE UTF-32LE UTF-32BE; do
    for bom in '' $'\357\273\277'; do
      printf '%skey %s\n' "$bom" "$TOKEN" | iconv -f UTF-8 -t $encoding >wide
      if redact wide >out 2>err; then has "$(tr -d '\0' <out)" "key $MARKER"; else [ -s err ]; fi
      lacks "$(tr -d '\0' <out)" "$TOKEN"
    done
  done
}

@test "compressed input is refused" {
  gzip <<<"$TOKEN" >packed
  run -1 --separate-stderr redact packed
  same "$output" ""
  has "$stderr" compressed
}

@test "output is flushed when the input pauses, but never half a line" {
  mkfifo pipe
  redact <pipe >out 3>&- &
  exec 8>pipe
  printf 'a\n' >&8
  eventually grep -qx a out
  printf 'first %s\nsecond %s' "$TOKEN" "${TOKEN:0:20}" >&8
  eventually grep -q first out
  same "$(cat out)" $'a\n'"first $MARKER"
  printf '%s\n' "${TOKEN:20}" >&8
  eventually grep -qF "second $MARKER" out
  exec 8>&-
  wait $!
}

@test "known values are masked with no name beside them, and are never written down" {
  one=$(fake '{alnum:20}7') two=$(fake '{alnum:9} {alnum:9}#7') three=$(fake '{alnum:20}7')
  export SERVICE_TOKEN=$one XDG_CACHE_HOME=$T/cache
  new_repository
  put .env "export DB_PASSWORD='$two' # a comment"
  put .env.local "DATABASE_URL=postgres://app:$three@db/app"$'\r'
  mkdir src && cd src
  say "saw $one and $two and $three"
  expected=$(record "saw [REDACTED:known-value] and [REDACTED:known-value] and [REDACTED:known-value]")
  same "$(redact "$TRANSCRIPT")" "$expected"
  fire
  same "$(cat "$COPY")" "$expected"
  for value in "$one" "$two" "$three"; do never_written "$value"; done
}

@test "short and ordinary values, and those of ordinary variables, are left" {
  build=$(fake '{alnum:20}')
  export API_KEY=ab1 USE_TOKEN=true BUILD_ID=$build
  put .env DB_PASSWORD=password NODE_ENV=development
  text="ab1 is true of the password in development, $build"
  same "$(redact <<<"$text")" "$text"
}

@test "a .env that is a FIFO or leads to a device does not block" {
  mkfifo .env
  ln -s /dev/zero .env.local
  run -0 within_reason redact <<<"$TOKEN"
  same "$output" "$MARKER"
}

@test "a corrupt, cut or empty cache is rebuilt" {
  export XDG_CACHE_HOME=$T/cache
  redact </dev/null
  cache=$(echo "$T"/cache/afterlog/rules-*)
  cp "$cache" good
  LC_ALL=C sed 's/github-token/gitlab-token/' good >corrupt
  head -c 1000 good >short
  : >empty
  for bad in corrupt short empty; do
    run -1 cmp -s $bad good
    cp $bad "$cache"
    same "$(redact <<<"$TOKEN")" "$MARKER"
    run -1 cmp -s $bad "$cache"
  done
  touch -t 200101010000 "$cache" earlier
  redact </dev/null
  same "$(find "$cache" -newer earlier)" ""
}

@test "a cache of other rules is not trusted" {
  export XDG_CACHE_HOME=$T/cache
  copy_checkout "$T/other"
  ln -s "$CHECKOUT/.venv" "$T/other/.venv"
  same "$("$T/other/bin/redact" <<<"$TOKEN")" "$MARKER"
  rules=lib/afterlog/redaction/rules/code-hosts.toml
  sed 's/^\[github-token\]/[gitgub-token]/' "$CHECKOUT/$rules" >"$T/other/$rules"
  same "$("$T/other/bin/redact" <<<"$TOKEN")" "[REDACTED:gitgub-token]"
}

@test "with nowhere to keep a cache, redact still works" {
  : >"$T/file"
  same "$(XDG_CACHE_HOME=$T/file redact <<<"$TOKEN")" "$MARKER"
}

@test "AFTERLOG_ENGINE=re2 gives the same bytes" {
  sed -n "s/^example = '\([^']*\)'$/saw \1 here/p" "$CHECKOUT"/lib/afterlog/redaction/rules/*.toml >templates
  fake "$(cat templates)" >input
  cat "$CHECKOUT"/tests/samples/basic/home/.claude/projects/*/*.jsonl >>input
  redact input >default
  AFTERLOG_ENGINE=re2 redact input | cmp - default
  [ "$(grep -c REDACTED default)" -gt 200 ]
  [ -s "$XDG_CACHE_HOME/afterlog/rules-re2" ]
}
