// Processors is the Go column of compare.py. For each line of input it takes some JPEG files, which it holds
// in memory, through a model's processor one at a time, and prints the seconds that took.
//
//	processors [-cpuprofile FILE] MODEL FILE...
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"github.com/fixpix/fixpix"
	"github.com/fixpix/fixpix/augment"
	"github.com/fixpix/fixpix/internal/base/slice"
)

func main() {
	profile := flag.String("cpuprofile", "", "write a CPU profile to `FILE`")
	flag.Parse()
	if err := run(*profile, flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(profile string, args []string) error {
	if len(args) < 2 {
		return errors.New("give a model and some files")
	}
	p, err := fixpix.Load(args[0])
	if err != nil {
		return err
	}
	var inputs []fixpix.Input
	for _, path := range args[1:] {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		inputs = append(inputs, fixpix.Bytes(data))
	}
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	reused := memory{}
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		start := time.Now()
		for i := range inputs {
			if _, err := p.ArraysIn(inputs[i:i+1], reused.alloc); err != nil {
				return err
			}
		}
		fmt.Println(time.Since(start).Seconds())
	}
	return nil
}

// memory keeps each array's bytes from one call to the next, as a server would.
type memory map[string][]int64

func (m memory) alloc(spec augment.Spec) []byte {
	size := spec.DType.Size()
	for _, n := range spec.Shape {
		size *= n
	}
	m[spec.Name] = slice.Resize(m[spec.Name], size/8+1)
	return slice.Cast[byte](m[spec.Name])[:size]
}
