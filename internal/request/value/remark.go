package value

import (
	"slices"

	"github.com/mailrun/mailrun/internal/text/lazy"
)

// People write these words beside a value, in a mail and in a sheet alike. Each function takes folded text.

var (
	scale = lazy.Regexp(`[百千万億](?:[円個本枚台)]|ドル|ユーロ|単位|$)|ダース|\b(?:thousands?|millions?|hundreds?|dozens?|doz|cents|tsd|mio|[kmt](?:eur|usd|jpy|gbp)|k)\b|` +
		`\b[mt][€$£¥]|[€$£¥]m\b|(?:^|[^\d,.])000s?\b|(?:\bx|×|\bin|\bper|/) ?1[,.]?00|1,?000(?:s\b|円|個)`)
	otherTime = lazy.Regexp(`\b(?:old|previous|prior|former|original|last (?:year|month|week|time))\b|旧|前回|次回|前年|昨年|前月|先月|変更前|修正前|参考`)
)

// ScaleIn returns the words that count a number in multiples, such as "千円" or "thousands", or else "".
func ScaleIn(remark string) string { return scale().FindString(remark) }

// IsOfAnotherTime reports whether a remark marks a value as an earlier or a later one, given only for comparison.
func IsOfAnotherTime(remark string) bool { return otherTime().MatchString(remark) }

// SaysNone reports whether words only show that a value was left out on purpose.
func SaysNone(words string) bool {
	return slices.Contains([]string{"n/a", "na", "none", "なし", "無し", "特になし", "特に無し", "該当なし", "該当無し"}, words)
}
