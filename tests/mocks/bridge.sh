#!/bin/sh
# Stands in for Python and Dask. It plays $ORDERS orders with the program $WORKER, in another folder, and then does $THEN.
BUILD=$6
echo $$ > bridge.pid
read -r source
mkdir -p elsewhere && cd elsewhere && rm -f order && mkfifo order
while [ $((ORDERS)) -gt 0 ] && echo '{"threads": 2}' && read -r verb id order; do
    [ "$verb" = play ] || continue
    # The pipe is opened first, or the worker would wait for it for ever if this script were killed.
    exec 3<> order
    "$WORKER" worker "$BUILD" < order > reply 2>&1 3>&- &
    printf '%s\n' "$order" >&3
    wait $! || { cat reply; exit; }
    exec 3>&-
    printf '{"played": [%s, %s]}\n' "$id" "$(tail -n 1 reply)"
    ORDERS=$((ORDERS - 1))
done
eval "$THEN"
