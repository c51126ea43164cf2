. steps/book.sh
touch "$books/payments.txt"
cp "$books/payments.txt" "$MAILRUN_OUTPUT/"
book closings "$MAILRUN_PARAM_COMPANY"
echo "Closed the books of: $MAILRUN_PARAM_COMPANY."
