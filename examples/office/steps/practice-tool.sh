# Stands in for an RPA tool's command line. As with a real one, a run outlives whoever started it.
# A supplier with "Slow" in its name makes the run hang.
. steps/book.sh
state=$books/run-$2
case $1 in
start)
	case $3 in
	*Slow*) echo Running >"$state" ;;
	*)
		book suppliers "$3"
		echo Completed >"$state"
		;;
	esac
	;;
status) cat "$state" ;;
stop) echo Stopped >"$state" ;;
esac
