. steps/book.sh
summary=$(awk -F, 'FNR > 1 { lines++; sum += $3 } END { if (lines) printf "%d lines, %d yen in all", lines, sum }' "$MAILRUN_INPUT"/*.[cC][sS][vV])
if [ -z "$summary" ]; then
	echo "The statement has no lines."
	exit 65
fi
book statements "$summary"
echo "Imported $summary."
