package parse

import (
	"bytes"
	"encoding/base64"
	"io"
	"mime/quotedprintable"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

func picturePart(id string, size int) string {
	return filePart("Content-Type: image/png; name="+id+".png\nContent-ID: <"+id+">", strings.Repeat("x", size))
}

var attachments = []struct {
	name, body string
	want       []string
}{
	{"the whole mail", pdf("a.pdf"), []string{"a.pdf"}},
	{"names", multi("mixed", pdf(`"C:\tmp\a;b.pdf"`), pdf("b (1).pdf; size=3"), pdf(`"=?utf-8?q?=E7=B5?= =?utf-8?q?=8C.pdf?="`),
		filePart("Content-Type: image/png;\n name*1=b.png; name*0=a", "x"), filePart("Content-Type: application/pdf", "x"),
		filePart("Content-Type: text/plain; name*=utf-8'en'a%0Ab%", "x"),
		filePart("Content-Type: text/csv; name=ok.csv\nContent-Disposition: attachment; filename=\x8co.csv", "x")),
		[]string{"C__tmp_a;b.pdf", "b (1).pdf", "経.pdf", "ab.png", "attachment.pdf", "a_b%", "ok.csv"}},
	{"Apple Mail in rich text", multi("alternative", plainPart("a"), multi("mixed", htmlPart("a"), pdf("a.pdf"), htmlPart("b"))), []string{"a.pdf"}},
	{"in both alternatives", multi("alternative", multi("mixed", plainPart("a"), pdf("a.pdf")), multi("mixed", htmlPart("a"), pdf("a.pdf"))), []string{"a.pdf"}},
	{"pictures", multi("mixed", multi("related",
		htmlPart(`<img src="cid:photo"><img src="cid:icon"><div class="gmail_signature"><img src="cid:banner"></div>`+
			`<p>-----Original Message-----<img src="cid:x"><p><img src="cid:old">`),
		picturePart("photo", 60_000), picturePart("icon", 900), picturePart("banner", 60_000), picturePart("old", 60_000)), picturePart("attached", 900)),
		[]string{"photo.png", "attached.png"}},
	{"encoded attached mail", multi("mixed", filePart("Content-Type: message/rfc822", envelope+multi("mixed", plainPart("\xff"), pdf("a.pdf")))), []string{"a.pdf"}},
	{"digest", multi("digest", "\n"+envelope+pdf("a.pdf")), []string{"a.pdf"}},
	{"PGP signature", multi("signed", pdf("a.pdf"), "Content-Type: application/pgp-signature; name=signature.asc\n\nx"), []string{"a.pdf"}},
	{"signed document", multi("mixed", filePart("Content-Type: application/pkcs7-mime; name=a.xml.p7m", "x")), []string{"a.xml.p7m"}},
	{"resource fork", multi("appledouble", filePart("Content-Type: application/applefile; name=a.pdf", "x"), pdf("a.pdf")), []string{"a.pdf"}},
	{"inner boundary left open", multi("mixed", "Content-Type: multipart/mixed; boundary=in\n\n--in \n"+pdf("a.pdf")), []string{"a.pdf"}},
}

func TestAttachments(t *testing.T) {
	for _, c := range attachments {
		t.Run(c.name, func(t *testing.T) {
			var names []string
			for _, file := range mustRead(t, envelope+c.body).Files {
				contents(t, file)
				names = append(names, file.Name)
			}
			if !slices.Equal(names, c.want) {
				t.Errorf("files = %q, want %q", names, c.want)
			}
		})
	}
}

func TestUnencodedFileKeepsItsBytes(t *testing.T) {
	raw := "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/csv; charset=Shift_JIS\n\n\x8co --b\n--bb\n\n--b--"
	if got := contents(t, mustRead(t, raw).Files[0]); got != "\x8co --b\r\n--bb\r\n" {
		t.Errorf("contents = %q", got)
	}
}

func TestTransferEncodingsRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var data, inBase64 []byte
		for _, run := range rapid.SliceOfN(rapid.SliceOf(rapid.Byte()), 0, 4).Draw(t, "runs") {
			run = bytes.Repeat(run, rapid.IntRange(1, 300).Draw(t, "times"))
			data, inBase64 = append(data, run...), base64.StdEncoding.AppendEncode(inBase64, run)
		}
		if rapid.Bool().Draw(t, "unpadded") {
			inBase64 = bytes.TrimRight(inBase64, "=")
		}
		inBase64 = bytes.Join(slices.Collect(slices.Chunk(inBase64, rapid.IntRange(1, 9000).Draw(t, "width"))), []byte(" \r\n"))
		var quoted bytes.Buffer
		writer := quotedprintable.NewWriter(&quoted)
		writer.Binary = true
		if _, err := writer.Write(data); err != nil || writer.Close() != nil {
			t.Fatal(err)
		}
		for encoding, encoded := range map[transfer][]byte{base64Encoded: inBase64, quotedPrintable: quoted.Bytes()} {
			if got, err := io.ReadAll(iotest.HalfReader(encoding.open(encoded))); err != nil || !bytes.Equal(got, data) {
				t.Fatalf("encoding %d changed the data: %v", encoding, err)
			}
		}
	})
}

func TestSafeNames(t *testing.T) {
	long := strings.Repeat("経", 100)
	var names, want []string
	for _, c := range [][2]string{
		{"a.pdf", "a.pdf"}, {"A.PDF", "A (3).PDF"}, {"a (2).pdf", "a (2).pdf"}, {"a.pdf. ", "a (4).pdf"},
		{"../../x", "_.._x"}, {"..", "attachment"}, {"", "attachment (2)"}, {".profile", "profile"}, {"-rf", "_-rf"},
		{"nul.tar.gz", "_nul.tar.gz"}, {"COM¹", "_COM¹"}, {"combo", "combo"}, {"x:stream", "x_stream"},
		{"a\u202efdp.exe", "afdp.exe"}, {"か\u3099.txt", "が.txt"}, {"が.txt", "が (2).txt"},
		{long + ".xlsx", long[:192] + "_.xlsx"}, {long + "2.xlsx", long[:189] + "_ (2).xlsx"},
	} {
		names, want = append(names, c[0]), append(want, c[1])
	}
	if got := SafeNames(names); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
