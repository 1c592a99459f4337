package packaging_test

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/aap-mcp/aap-mcp"
	// releasedAPI has one line for each thing that another program may rely on.
	releasedAPI = "testdata/api.txt"
)

var release = flag.Bool("release", false, "add today's exported API to "+releasedAPI)

func TestTheReleasedGoAPIIsKept(t *testing.T) {
	var present []string
	for _, pkg := range importablePackages(t) {
		present = append(present, promises(pkg)...)
	}
	released := strings.FieldsFunc(read(t, releasedAPI), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range released {
		if !slices.Contains(present, line) {
			t.Errorf("a program written against a release would break, since this no longer holds:\n%s", line)
		}
	}
	if *release && !t.Failed() {
		slices.Sort(present)
		if err := os.WriteFile(releasedAPI, []byte(strings.Join(present, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if len(released) == 0 {
		t.Errorf("%s is empty", releasedAPI)
	}
}

// importablePackages returns the module's packages that another module can import.
func importablePackages(t *testing.T) []*types.Package {
	goList := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		cmd.Stderr = os.Stderr
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("go list: %v", err)
		}
		return strings.TrimSpace(string(out))
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(goList("-export", "-f", "{{.Export}}", path))
	})
	const libraries = `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}}{{end}}`
	var all []*types.Package
	for path := range strings.FieldsSeq(goList("-f", libraries, module+"/...")) {
		if slices.Contains(strings.Split(path, "/"), "internal") {
			continue
		}
		pkg, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, pkg)
	}
	return all
}

// promises words a package's API so that a compatible change only adds lines.
func promises(pkg *types.Package) []string {
	var lines []string
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if !object.Exported() {
			continue
		}
		name = shortPath(pkg) + "." + name
		switch object := object.(type) {
		case *types.Const:
			lines = append(lines, fmt.Sprintf("%s const %s", name, spell(object.Type())))
			if name != "server.Version" {
				lines = append(lines, fmt.Sprintf("%s = %s", name, object.Val().ExactString()))
			}
		case *types.Var:
			lines = append(lines, fmt.Sprintf("%s var %s", name, spell(object.Type())))
		case *types.Func:
			lines = append(lines, fmt.Sprintf("%s %s", name, spell(object.Type())))
		case *types.TypeName:
			lines = append(lines, typePromises(name, object.Type())...)
		}
	}
	return lines
}

func typePromises(name string, t types.Type) []string {
	var lines []string
	add := func(format string, args ...any) { lines = append(lines, name+" "+fmt.Sprintf(format, args...)) }
	switch underlying := t.Underlying().(type) {
	case *types.Struct:
		add("type struct")
		for field := range underlying.Fields() {
			switch {
			case !field.Exported():
			case field.Embedded():
				add("embeds %s", spell(field.Type()))
			default:
				add("field %s %s", field.Name(), spell(field.Type()))
			}
		}
	case *types.Interface:
		// All on one line, because a further method breaks every implementation.
		var names []string
		for method := range underlying.Methods() {
			names = append(names, method.Name())
		}
		add("type interface of exactly %s", strings.Join(names, ", "))
	default:
		add("type %s", spell(underlying))
	}
	if types.Comparable(t) {
		add("is comparable")
	}
	for label, receiver := range map[string]types.Type{"method": t, "pointer method": types.NewPointer(t)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			if method.Obj().Exported() {
				add("%s %s %s", label, method.Obj().Name(), spell(method.Type()))
			}
		}
	}
	return lines
}

// spell writes a type. It leaves out the names of parameters, which may change.
func spell(t types.Type) string {
	signature, ok := t.(*types.Signature)
	if !ok {
		return types.TypeString(t, shortPath)
	}
	list := func(tuple *types.Tuple) string {
		var parts []string
		for v := range tuple.Variables() {
			parts = append(parts, spell(v.Type()))
		}
		return "(" + strings.Join(parts, ", ") + ")"
	}
	text := "func" + list(signature.Params())
	if signature.Variadic() {
		text = "variadic " + text
	}
	if signature.Results().Len() > 0 {
		text += " " + list(signature.Results())
	}
	return text
}

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module+"/") }
