package config

import (
	"strings"
	"testing"
)

func TestProxy(t *testing.T) {
	for text, want := range map[string]string{
		"''":                           "",
		"Proxy.example.com:3128":       "http://proxy.example.com:3128",
		"HTTPS://proxy.example.com/":   "https://proxy.example.com",
		"me:p%40ss@proxy:3128":         "http://me:p%40ss@proxy:3128",
		"socks5://me:p@ss@[::1]:1080/": "socks5://me:p%40ss@[::1]:1080",
	} {
		same(t, want, mustLoad(t, write(t, "proxy: "+text), nil).Proxy)
	}
	for _, text := range []string{
		"ftp://me:hunter2@proxy", "http://me:12/hunter2@proxy", "http://me:12#hunter2@proxy", "http://me:hunter2/x@proxy",
		`http://corp\me:hunter2@proxy`, "http://me:hunter2", "http://", "http://wpad/proxy.pac", "proxy:99999", "false",
		"[http://me:hunter2@proxy]", "{https: 'http://me:hunter2@proxy'}",
	} {
		_, err := Load(write(t, "proxy: "+text), nil)
		if err == nil || !strings.Contains(err.Error(), "line 1: proxy") || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
