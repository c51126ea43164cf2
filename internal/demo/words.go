package demo

import "github.com/mailrun/mailrun/internal/notice/catalog"

// What the demo's steps say. Like any step's, these words are their own and not mailrun's.
var (
	summaryText   = catalog.Text{EN: "Lines: %d. Total: %d yen.", JA: "明細 %d 件、合計 %d 円です。"}
	noReceiptText = catalog.Text{EN: "No receipt is attached for: %s (%d yen).", JA: "%s（%d 円）の領収書が添付されていません。"}
	wrongSumText  = catalog.Text{EN: "The attached lines add up to %d yen, but the amount given is %s.", JA: "明細の合計は %d 円ですが、金額は %s 円と書かれています。"}
	wrongRowText  = catalog.Text{EN: "Row %d: %s", JA: "%d 行目: %s"}
	wrongYenText  = catalog.Text{EN: "the amount must be from 1 to %d yen.", JA: "金額は 1 円から %d 円の範囲でご記入ください。"}
	bookedText    = catalog.Text{EN: "Booked as entry %d. %s", JA: "伝票番号 %d で記帳しました。%s"}
	wrongTripText = catalog.Text{EN: "A trip must be from 1 to %d km.", JA: "距離は 1 km から %d km の範囲でご記入ください。"}
	tripText      = catalog.Text{EN: "Booked %d yen as entry %d.", JA: "%d 円を伝票番号 %d で記帳しました。"}
)
