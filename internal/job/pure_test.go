package job_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestThereIsNoRedisMailOrClockInside(t *testing.T) {
	impure := regexp.MustCompile(`time\.(Now|Since|Until|Sleep)\(|\.Now\(\)|queue\.Queue\b|"(context|os|net|crypto/rand|math/rand(/v2)?)"`)
	paths, _ := filepath.Glob("*.go")
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if found := impure.Find(source); found != nil && !strings.HasSuffix(path, "_test.go") {
			t.Errorf("%s uses %s", path, found)
		}
	}
}
