package reply

// Reply is Read for a caller that knows no names.
func Reply(text string) (word Word, reason string) {
	reading := Read(text, Known{})
	return reading.Word, reading.Said
}
