. steps/book.sh
book badges "$MAILRUN_PARAM_WHO"
echo "B-$entry" >"$MAILRUN_VALUES/badge"
