# Starts a run, and waits for its real end. ../../adapters has this for Blue Prism, UiPath and Robot Framework.
set -eu
tool() { sh steps/practice-tool.sh "$@"; }

tool start "$MAILRUN_JOB" "$MAILRUN_PARAM_SUPPLIER"
while [ "$(tool status "$MAILRUN_JOB")" = Running ]; do
	sleep 1
done
[ "$(tool status "$MAILRUN_JOB")" = Completed ]
printf 'Registered %s.\n' "$MAILRUN_PARAM_SUPPLIER"
