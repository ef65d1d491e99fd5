//go:build unix

package engine

import (
	"errors"
	"fmt"
	"os"
	"syscall"
)

var errNoMemory = errors.New("cannot allocate shared memory")

// A memory is a mapping of a file that has no name, so that nothing outlives the processes.
type memory struct {
	file *os.File
	data []byte
}

func newMemory(size int) (*memory, error) {
	file, err := anonymousFile()
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errNoMemory, err)
	}
	m := &memory{file: file}
	if err = file.Truncate(int64(size)); err == nil {
		m.data, err = syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	}
	if err != nil {
		return nil, fmt.Errorf("%w of %d bytes: %w", errNoMemory, size, errors.Join(err, file.Close()))
	}
	return m, nil
}

// bytes returns the data of m, which may be nil.
func (m *memory) bytes() []byte {
	if m == nil {
		return nil
	}
	return m.data
}

// unmap ends the engine's use of m, which may be nil. Its bytes last while others map them.
func (m *memory) unmap() {
	if m != nil {
		_, _ = syscall.Munmap(m.data), m.file.Close() // they fail only if done twice
	}
}

// destroy frees the pages at once, even if the client still has them mapped.
func (m *memory) destroy() {
	_ = m.file.Truncate(0) // or else they are freed a little later
	m.unmap()
}

// unlinkedFile returns a temporary file that has already been removed.
func unlinkedFile() (*os.File, error) {
	file, err := os.CreateTemp("", "fixpix-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
