package catalog

import "cmp"

// Label is what people read in place of a name. The settings give it as a string, for every language, or as
// { en = "…", ja = "…" }. The zero Label is none.
type Label struct {
	EN string `toml:"en"`
	JA string `toml:"ja"`
}

// UnmarshalText reads the string form. The table form is decoded as any struct is.
func (l *Label) UnmarshalText(text []byte) error {
	*l = Label{EN: string(text), JA: string(text)}
	return nil
}

// In returns the label in a language, or "" if it has none in that language.
func (l Label) In(language string) string { return Text(l).In(language) }

// Or returns the label, with name in each language that it leaves out.
func (l Label) Or(name string) Text {
	return Text{EN: cmp.Or(l.EN, name), JA: cmp.Or(l.JA, name)}
}
