package sheet

import (
	"github.com/xuri/excelize/v2"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/request/sheet/convert"
)

// Limits that keep a hostile or runaway file from taking the dispatcher's time and memory.
const (
	maxUnzipped   = 256 << 20       // bytes in all the workbooks of one mail
	maxParts      = 10_000          // files in a workbook
	maxText       = convert.MaxText // bytes in a workbook's shared strings, and in the values of all rows
	maxValues     = 2_000_000       // rows times the columns that have a value
	maxRowText    = 8 << 20         // bytes in one row of a workbook
	maxMerges     = 1_000_000
	maxFormats    = 5_000   // Excel allows about 250
	maxStyles     = 200_000 // Excel allows 65,490
	maxTitleRows  = 1_000   // rows with something in them above the header
	maxTitleCells = 200_000 // and the cells in them
	maxColumns    = excelize.MaxColumns

	// Once rows' problems fill this many bytes, each further row keeps only its first.
	maxProblemText = 16 << 20
	// A cell holds 32,767 UTF-16 units; the rest is room for marks.
	maxResult = 32_000
)

func tooLarge(unit catalog.Text, limit int) catalog.Text {
	return catalog.SheetTooLarge.With(unit.With(limit))
}

func tooMuchText() catalog.Text { return tooLarge(catalog.SheetLimitText, maxText>>20) }

func tooManyValues() catalog.Text { return tooLarge(catalog.SheetLimitValues, maxValues) }

func tooWide() catalog.Text { return tooLarge(catalog.SheetLimitColumns, maxColumns) }
