package program

import (
	"slices"
	"testing"
)

func TestBatchLine(t *testing.T) {
	line, env, err := batchLine(`C:\my robot\step.bat`, []string{"/run", "two words", "", `a"b&c`, "100%PATH%"})
	want := `cmd.exe /d /e:on /v:off /s /c ""C:\my robot\step.bat" /run "two words" "" "a""b&c" "%MAILRUN_ARGUMENT_5%""`
	if err != nil || line != want || !slices.Equal(env, []string{"MAILRUN_ARGUMENT_5=100%PATH%"}) {
		t.Errorf("got %s, %q, %v", line, env, err)
	}
	if _, _, err := batchLine("step.bat", []string{"two\nlines"}); err == nil {
		t.Error("a line break was let through")
	}
}

func TestWindowsCrashCodesGiveNoVerdict(t *testing.T) {
	for code, crash := range map[uint32]bool{1: false, 9009: false, 0xFFFFFFFF: false, 0xC0000005: true, 0xE0434352: true, 0x40010004: true} {
		if got := exited(int(code)); (got.Exit == -1) != crash {
			t.Errorf("%#x: got %+v", code, got)
		}
	}
}
