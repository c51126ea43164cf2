. steps/book.sh
book purchases "$MAILRUN_PARAM_AMOUNT $MAILRUN_PARAM_ITEM"
echo "PO-$entry"
