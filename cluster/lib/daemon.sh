# shellcheck shell=bash disable=SC2154,SC2034
# Runs services as daemons, each service with a folder of $state for its data, logs and pids.

# Trades peak speed for a quick start and little idle work.
JAVA=("$java_home/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true)
PATIENCE_SECONDS=300
# Nodes see the system's Python alone, so tasks get no library that the product did not ship.
NODE_PATH=/usr/local/bin:/usr/bin:/bin

start_service() {
    local folder=$state/$1 pid_file whole=true
    for pid_file in "$folder"/*.pid; do is_running "$pid_file" || whole=false; done
    if ! $whole || [[ ! -e $folder/ready ]]; then
        stop_service "$1"
        rm -rf "$folder"
        mkdir -p "$folder"
        "start_$1"
        touch "$folder/ready"
    fi
    echo "$1 is running; its logs are in $folder" >&2
}

stop_service() {
    local pid_file
    for pid_file in "$state/$1"/*.pid; do kill_daemon "$pid_file"; done
}

# daemon SERVICE/NAME PROGRAM...
daemon() {
    local name=$state/$1
    shift
    (cd "$(dirname "$name")" && exec setsid "$@") </dev/null >>"$name.log" 2>&1 &
    echo "$! $(start_time $!)" >"$name.pid"
}

# Tells a process from a later one with the same id; one whose threads have all ended has none.
start_time() {
    sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" || $18 > 1 { print $20 }' || true
}

is_running() {
    local pid started
    [[ -e $1 ]] && read -r pid started <"$1" && [[ -n $started && $(start_time "$pid") == "$started" ]]
}

descendants() {
    local child
    for child in $(pgrep --parent "$1"); do echo "$child" && descendants "$child"; done
}

kill_daemon() {
    local pid
    if is_running "$1"; then
        read -r pid _ <"$1"
        # shellcheck disable=SC2046
        kill -KILL "$pid" $(descendants "$pid") 2>/dev/null || true
        while is_running "$1"; do sleep 0.1; done
    fi
    rm -f "$1"
}

# await SERVICE/NAME TEST...: waits until the test passes; fails with the log if it never will.
await() {
    local name=$1 deadline=$((SECONDS + PATIENCE_SECONDS))
    shift
    until "$@" >/dev/null 2>&1; do
        if ! is_running "$state/$name.pid" || ((SECONDS > deadline)); then
            tail -n 30 "$state/$name.log" | cut -c -300 >&2
            echo "$name did not start: see $state/$name.log" >&2
            exit 1
        fi
        sleep 0.5
    done
}

listens() { : <"/dev/tcp/127.0.0.1/$1"; }

# answers URL PATTERN
answers() { [[ $(curl --silent --fail --noproxy '*' --max-time 30 "$1") =~ $2 ]]; }
