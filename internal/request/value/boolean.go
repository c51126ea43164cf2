package value

import (
	"strings"

	"github.com/mailrun/mailrun/internal/notice/catalog"
	"github.com/mailrun/mailrun/internal/text/fold"
)

// readBoolean also knows the words that Excel saves for TRUE and FALSE in German, French and Spanish.
// A Latin "x" is left out: it ticks a box in Europe and means no in Japan.
func readBoolean(typed string) (string, refusal) {
	word := strings.TrimRight(fold.String(typed), ".。!\ufe0f")
	switch strings.TrimSuffix(word, "です") {
	case "true", "yes", "y", "t", "on", "1", "ok", "はい", "ハイ", "あり", "有り", "有", "要", "必要", "する", "可",
		"○", "〇", "◯", "✓", "✔", "☑", "ja", "wahr", "oui", "vrai", "sí", "verdadero":
		return "true", nil
	case "false", "no", "n", "f", "off", "0", "ng", "いいえ", "イイエ", "なし", "無し", "無", "不要", "否", "しない", "不可",
		"×", "✕", "☐", "nein", "falsch", "non", "faux", "falso":
		return "false", nil
	}
	return "", because(catalog.NotYesOrNo)
}
