package catalog

// Why a sign-in to the console did not succeed.
var (
	IssuerUnreachable = Text{
		"The office's sign-in service did not answer. Please try again, or tell an administrator: the console's log says more.",
		"サインインサービスから応答がありません。もう一度お試しいただくか、管理者にご連絡ください。詳細はコンソールのログに記録されています。"}
	SignInExpired = Text{
		"This sign-in took too long, or was begun in another browser. Please sign in again.",
		"サインインの有効期限が切れたか、別のブラウザーで開始されたサインインです。もう一度サインインしてください。"}
	SignInRefused = Text{
		"The office's sign-in service did not let you in.",
		"サインインサービスでサインインが許可されませんでした。"}
	SignInFailed = Text{
		"The answer of the sign-in service could not be confirmed. Please try again, or tell an administrator: the console's log says why.",
		"サインインサービスからの応答を確認できませんでした。もう一度お試しいただくか、管理者にご連絡ください。原因はコンソールのログに記録されています。"}
	AddressNotVouched = Text{
		"The sign-in service does not confirm that this account owns its mail address. Please sign in with your work account.",
		"このアカウントのメールアドレスは、サインインサービスで確認されていません。職場のアカウントでサインインしてください。"}
	AddressNotVouchedByEntra = Text{
		"Entra ID did not confirm this account's mail address. An administrator must add the optional claims email and xms_edov to the ID token.",
		"Entra ID でこのアカウントのメールアドレスを確認できませんでした。管理者が ID トークンに省略可能なクレーム email と xms_edov を追加する必要があります。"}
)
