. steps/book.sh
book payments "$MAILRUN_PARAM_TOTAL $MAILRUN_PARAM_INVOICE"
echo "Paid $MAILRUN_PARAM_TOTAL yen, as payment $entry."
