//go:build unix

package engine

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	lengthBytes     = 4
	maxRequestBytes = 1 << 30 // a list of ten million paths
)

// A conn is one connection, which serves one request at a time.
type conn struct {
	socket  *net.UnixConn
	message []byte

	mapped map[bufferID]bool // the buffers that the client has been sent here
	inbox  *memory           // where the client puts its samples

	bench    *bench    // nil until it is used for a pipeline
	supplier *supplier // nil unless it serves an object's reads
}

// unixConn turns a file into a connection, and closes the file.
func unixConn(f *os.File) (*net.UnixConn, error) {
	defer f.Close()
	c, err := net.FileConn(f)
	if err != nil {
		return nil, err
	}
	socket, ok := c.(*net.UnixConn)
	if !ok {
		return nil, fmt.Errorf("%w: %s is not a Unix socket", errProtocol, f.Name())
	}
	return socket, nil
}

// receiveSocket reads a byte, and returns the socket that it carries.
func (c *conn) receiveSocket() (*net.UnixConn, error) {
	rights := make([]byte, syscall.CmsgSpace(4))
	n, rightsLen, _, _, err := c.socket.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return nil, io.EOF
	}
	if messages, _ := syscall.ParseSocketControlMessage(rights[:rightsLen]); len(messages) == 1 {
		if fds, _ := syscall.ParseUnixRights(&messages[0]); len(fds) == 1 {
			return unixConn(os.NewFile(uintptr(fds[0]), "the connection"))
		}
	}
	return nil, fmt.Errorf("%w, or the engine has too many open files: a connection did not arrive", errProtocol)
}

// receive returns the next request. One that cannot be parsed is answered here.
func (c *conn) receive() (*request, error) {
	for {
		if err := c.readMessage(); err != nil {
			return nil, err
		}
		req := new(request)
		err := json.Unmarshal(c.message[lengthBytes:], req)
		if err == nil {
			return req, nil
		}
		if err := c.send(&reply{Error: faultOf(fmt.Errorf("%w: %w", errProtocol, err))}); err != nil {
			return nil, err
		}
	}
}

// readMessage takes one call for most: nothing follows a request until it is answered.
func (c *conn) readMessage() error {
	c.message = slices.Grow(c.message[:0], 4096)
	n, err := io.ReadAtLeast(c.socket, c.message[:cap(c.message)], lengthBytes)
	if err != nil {
		return err
	}
	c.message = c.message[:n]
	length := binary.LittleEndian.Uint32(c.message)
	if length > maxRequestBytes || lengthBytes+int(length) < n {
		return errProtocol
	}
	c.message = append(c.message, make([]byte, lengthBytes+int(length)-n)...)
	_, err = io.ReadFull(c.socket, c.message[n:])
	return err
}

func (c *conn) send(rep *reply) error {
	text, err := json.Marshal(rep)
	if err != nil {
		return err
	}
	c.message = append(binary.LittleEndian.AppendUint32(c.message[:0], uint32(len(text))), text...)
	var rights []byte
	if len(rep.files) > 0 {
		fds := make([]int, len(rep.files))
		for i, file := range rep.files {
			fds[i] = int(file.Fd())
		}
		rights = syscall.UnixRights(fds...)
	}
	n, _, err := c.socket.WriteMsgUnix(c.message, rights, nil)
	if err == nil && n < len(c.message) {
		_, err = c.socket.Write(c.message[n:])
	}
	return err
}

// reserve replaces the memory that samples arrive in.
func (c *conn) reserve(size int) (*reply, error) {
	m, err := newMemory(size)
	if err != nil {
		return nil, err
	}
	c.inbox.unmap()
	c.inbox = m
	return &reply{Size: size, files: []*os.File{m.file}}, nil
}

// onHangUp has f called if the client drops the connection. It is never called once stop has returned.
func (c *conn) onHangUp(f func()) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan struct{})
	watch := time.AfterFunc(parentCheck, func() { // most requests are answered sooner
		defer close(stopped)
		for tick := time.Tick(parentCheck); !c.hungUp(); {
			select {
			case <-stopping:
				return
			case <-tick:
			}
		}
		f()
	})
	return func() {
		if !watch.Stop() {
			close(stopping)
			<-stopped
		}
	}
}

func (c *conn) hungUp() (gone bool) {
	raw, err := c.socket.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			n, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK) // Go's sockets never block
			gone = n == 0 && err == nil
		})
	}
	return gone || err != nil
}

func (c *conn) close() {
	_ = c.socket.Close() // nothing is buffered
	c.inbox.unmap()
	c.bench.free()
	if c.supplier != nil {
		c.supplier.end()
	}
}
