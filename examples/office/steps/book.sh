# The other steps read this file in. It stands in for the office's real systems: each book is a text file beside the
# settings. Under `mailrun try`, $MAILRUN_CONFIG is in a temporary folder, so a trial leaves nothing behind.
set -eu
books=$(dirname "$MAILRUN_CONFIG")/books
mkdir -p "$books"

# book NAME TEXT adds a line to a book, and sets $entry to the book's length.
book() {
	printf '%s\t%s\n' "$MAILRUN_JOB" "$2" >>"$books/$1.txt"
	entry=$(grep -c '' "$books/$1.txt")
}
