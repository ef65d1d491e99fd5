package manual

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/internal/testkit/frozen"
)

// run builds the Go files in source as a user's program, which may import nothing internal, and
// runs it in dir.
func run(t *testing.T, source, dir string) (output string, err error) {
	if testing.Short() {
		t.Skip("it links a program")
	}
	files, err := filepath.Glob(filepath.Join(source, "*.go"))
	require.NoError(t, err)
	binary := filepath.Join(source, "program.exe")
	build := exec.CommandContext(t.Context(), "go", append([]string{"build", "-ldflags=-s -w", "-o", binary}, files...)...)
	printed, err := build.CombinedOutput()
	require.NoError(t, err, "%s", printed)

	program := exec.CommandContext(t.Context(), binary)
	program.Dir, program.Env = dir, append(os.Environ(), "FIXPIX_CACHE_DIR="+t.TempDir())
	printed, err = program.CombinedOutput()
	return string(printed), err
}

func TestFrozenProgramsRun(t *testing.T) {
	mains, err := filepath.Glob(root + "/api/manual/*/*/main.go.txt")
	require.NoError(t, err)
	require.NotEmpty(t, mains)
	for _, main := range mains {
		folder := filepath.Dir(main)
		t.Run(filepath.Base(folder), func(t *testing.T) {
			files, err := os.ReadDir(folder)
			require.NoError(t, err)
			source := t.TempDir()
			for _, file := range files {
				copyFile(t, filepath.Join(folder, file.Name()), filepath.Join(source, strings.TrimSuffix(file.Name(), ".txt")))
			}
			output, err := run(t, source, t.TempDir())
			require.NoError(t, err, output)
			require.NotEmpty(t, output)
		})
	}
}

func TestFrozenBlocksRun(t *testing.T) {
	var blocks []Block
	for _, page := range Released(t, root) {
		blocks = append(blocks, page.In("go")...)
	}
	// These need a server or a cluster, or only declare functions, so compiling them must do.
	blocks = slices.DeleteFunc(blocks, func(b Block) bool {
		return strings.Contains(b.Code, ".Dial(") || b.UsesBeam() || declaresFunc.MatchString(b.Code)
	})
	// The last block shows that an error which a block ignores is noticed.
	blocks = append(blocks, Block{At: "control.md:1", Code: `r, err := recipe.Load("absent.yaml")` + "\n"})

	source := t.TempDir()
	copyFile(t, "testdata/runner.go", filepath.Join(source, "runner.go"))
	require.NoError(t, os.WriteFile(filepath.Join(source, "blocks.go"), []byte(program(t, blocks)), 0o666))
	output, err := run(t, source, filesOfTheBlocks(t))
	require.Error(t, err)
	require.Contains(t, output, "absent.yaml")
	require.Equal(t, len(blocks)-1, strings.Count(output, "passed\n"), output)
}

// filesOfTheBlocks returns a folder with the files that blocks name.
func filesOfTheBlocks(t *testing.T) string {
	dir := frozen.Copy(t, "inputs")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/files")))
	for _, folder := range []string{"train", "coco/val2017"} {
		require.NoError(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(dir, "photos", "cats"))))
	}
	for _, name := range []string{"cat.jpg", "dog.jpg"} {
		copyFile(t, filepath.Join(dir, "photos", "cats", "0.jpg"), filepath.Join(dir, name))
	}
	// The docs' model takes 224 by 224 pixels. Only its tensors' descriptions are read.
	model, err := os.ReadFile(root + "/infer/tflite/testdata/int8.tflite")
	require.NoError(t, err)
	model = bytes.ReplaceAll(model, []byte{8, 0, 0, 0, 6, 0, 0, 0, 3}, []byte{224, 0, 0, 0, 224, 0, 0, 0, 3})
	require.NoError(t, os.WriteFile(filepath.Join(dir, "model_int8.tflite"), model, 0o666))
	return dir
}

// program returns given.go with each block as a function, for testdata/runner.go to call.
func program(t *testing.T, blocks []Block) string {
	given, err := os.ReadFile("testdata/given.go")
	require.NoError(t, err)
	code := strings.Replace(string(given), "\npackage given", "\npackage main", 1) + "var blocks = []func() error{\n"
	for _, block := range blocks {
		code += "func() error {\n//line " + block.At + "\n" + checked(t, block) + "return nil },\n"
	}
	code += "}\n"
	for _, m := range regexp.MustCompile(`(?m)^\t"(.+)"\n`).FindAllStringSubmatch(string(given), -1) {
		if !regexp.MustCompile(`[^\w"]` + path.Base(m[1]) + `\.[A-Z]`).MatchString(code) {
			code = strings.Replace(code, m[0], "", 1) // an import that nothing uses
		}
	}
	return code
}

// checked returns a block's code with a call of check on each variable that it sets. That uses
// the variable, and stops at an error, which most blocks ignore for brevity.
func checked(t *testing.T, b Block) string {
	const prefix = "package p; func _() {"
	file, err := parser.ParseFile(token.NewFileSet(), b.At, prefix+b.Code+"}", 0)
	require.NoError(t, err)
	setBefore := map[token.Pos][]ast.Expr{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.RangeStmt:
			setBefore[node.Body.Lbrace+1] = []ast.Expr{node.Key, node.Value}
		case *ast.BlockStmt:
			for _, statement := range node.List {
				if assignment, ok := statement.(*ast.AssignStmt); ok {
					setBefore[assignment.End()] = assignment.Lhs
				}
			}
		}
	}
	var code []byte
	for i := range len(b.Code) {
		for _, target := range setBefore[file.FileStart+token.Pos(len(prefix)+i)] {
			if name, ok := target.(*ast.Ident); ok && name.Name != "_" {
				code = fmt.Appendf(code, "; check(%s);", name.Name)
			}
		}
		code = append(code, b.Code[i])
	}
	return string(code)
}
