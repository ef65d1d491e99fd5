// Package spec holds what the JPEG generators of both architectures share.
package spec

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"log"
	"slices"
	"sync"
)

// decoderFolder is relative to this module's root, where the generators run.
const decoderFolder = "../../internal/codec/jpeg/"

var (
	sizes = types.SizesFor("gc", "amd64") // arm64's are the same
	scope = sync.OnceValue(func() *types.Scope {
		files := token.NewFileSet()
		var parsed []*ast.File
		for _, name := range []string{"workspace.go", "progressive_state.go"} {
			file, err := parser.ParseFile(files, decoderFolder+name, nil, 0)
			if err != nil {
				log.Fatal(err)
			}
			parsed = append(parsed, file)
		}
		pkg, err := new(types.Config).Check("jpeg", files, parsed, nil)
		if err != nil {
			log.Fatal(err)
		}
		return pkg.Scope()
	})
)

// Const returns a constant of the decoder's workspace.go or progressive_state.go.
func Const(name string) int {
	v, _ := constant.Int64Val(scope().Lookup(name).(*types.Const).Val())
	return int(v)
}

// Offset returns the offset of a field in one of those files' structs.
func Offset(structName, field string) int {
	fields := slices.Collect(scope().Lookup(structName).Type().Underlying().(*types.Struct).Fields())
	i := slices.IndexFunc(fields, func(f *types.Var) bool { return f.Name() == field })
	return int(sizes.Offsetsof(fields)[i])
}

// StreamOffset returns the offset of a stream's field from the first stream.
func StreamOffset(stream int, field string) int {
	return stream*int(sizes.Sizeof(scope().Lookup("stream").Type())) + Offset("stream", field)
}

// RoomForStep returns the places where the 1 below a stream's bits may be, for
// them to last through another step.
func RoomForStep() uint64 { return 2<<(57-Const("maxStepBits")) - 1 }
