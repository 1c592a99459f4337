package place

import (
	"strings"
	"testing"
)

func TestWhichPathsLast(t *testing.T) {
	for program, fix := range map[string]string{
		"/private/var/folders/x/T/AppTranslocation/1F0C/d/aap-mcp.app/Contents/MacOS/aap-mcp": "Applications",
		`C:\Users\me\AppData\Local\Temp\Temp1_tools.zip\aap-mcp.exe`:                          "extract",
		`C:\Users\me\AppData\Local\Temp\5f1c_Tools.ZIP.a3e\bin\aap-mcp.exe`:                   "extract",
		"/tmp/go-build123/b001/exe/aap-mcp":                                                   "go install",
		"/home/me/.cache/go-build/4f/4f09ab-d/aap-mcp":                                        "go install",
		"/Applications/aap-mcp.app/Contents/MacOS/aap-mcp":                                    "",
		"/Users/me/Downloads/aap-mcp.app/Contents/MacOS/aap-mcp":                              "",
		`C:\Temp\aap-mcp.exe`:     "",
		"/home/me/go/bin/aap-mcp": "",
	} {
		err := CheckLasting(program)
		if (err != nil) != (fix != "") || err != nil && !strings.Contains(err.Error(), fix) {
			t.Errorf("%s: got %v, want %q", program, err, fix)
		}
	}
}
