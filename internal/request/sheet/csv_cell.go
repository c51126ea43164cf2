package sheet

// CSVCell makes text fit for a cell of a CSV file that a spreadsheet opens: short enough, and never a formula.
func CSVCell(text string) string { return defuse(cellText(text)) }
