# mailrun runs this after a timeout or cancel, before the licence goes to the next job.
set -eu
sh steps/practice-tool.sh stop "$MAILRUN_JOB"
echo "the run is now $(sh steps/practice-tool.sh status "$MAILRUN_JOB")" >&2
