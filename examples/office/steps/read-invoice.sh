# Finds an invoice's number and total. The example's PDFs hold plain text; real ones need pdftotext or OCR.
set -eu
set -- "$MAILRUN_INPUT"/*.[pP][dD][fF]
if [ $# -ne 1 ]; then
	echo "The mail has $# PDFs. Please enter them by hand."
	exit 65
fi
number=$(LC_ALL=C sed -n 's/.*(Invoice no\. \([A-Z0-9-]*\)).*/\1/p' "$1")
total=$(LC_ALL=C sed -n 's/.*(Total: JPY \([0-9,]*\)).*/\1/p' "$1")
if [ -z "$number" ] || [ -z "$total" ]; then
	echo "No invoice number and total were found in $(basename "$1")."
	exit 65
fi
# Two suppliers may use the same number, so the key has the supplier's domain too.
echo "${MAILRUN_FROM#*@} $number" >"$MAILRUN_VALUES/invoice"
echo "$total" >"$MAILRUN_VALUES/total"
