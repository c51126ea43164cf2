package console

import (
	"net"
	"testing"

	"github.com/mailrun/mailrun/internal/settings"
	"github.com/mailrun/mailrun/internal/testbed"
)

func TestStaysUpWhileRedisIsDown(t *testing.T) {
	r := newRig(t, "")
	proxy := testbed.Proxy(t, r.redis)
	proxy.Down()
	r.serve(r.load("proxied.toml", proxy.Addr, ""))
	for range 2 { // down from the start, then down after it has worked
		r.visitor().get("/healthz").is(503, "Redis is not available").lacks(proxy.Addr)
		r.get("/").is(503, "Redis is not available", proxy.Addr)
		r.as("erp").call("/jobs", `{"process": "pay"}`).is(503, "Redis is not available")
		r.get("/metrics").is(200, "mailrun_redis_up 0").lacks("mailrun_jobs")
		proxy.Heal()
		r.get("/").is(200)
		r.get("/healthz").is(200)
		proxy.Down()
	}
}

func TestWrongSettingsAreRefusedAtOnce(t *testing.T) {
	r := newRig(t, "")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	r.must(err)
	if err := Serve(t.Context(), listener, Options{Settings: r.load("wrong.toml", "not a host", ""), Token: token}); !settings.Wrong(err) {
		t.Errorf("got %v", err)
	}
}
