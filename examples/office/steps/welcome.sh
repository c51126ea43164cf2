printf '%s starts today, with laptop %s and badge %s.\n' "$MAILRUN_PARAM_WHO" "$MAILRUN_PARAM_ASSET" "$MAILRUN_PARAM_BADGE"
