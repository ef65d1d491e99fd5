//go:build unix

package engine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// parentCheck is how often the engine looks whether its parent lives. Linux could send a
// signal instead, but does so when the thread that started the engine ends.
const parentCheck = 100 * time.Millisecond

// Serve answers the client at the other ends of the control socket and the pipe of returns.
// It returns once that client has gone, without waiting for work in hand: the process
// should then exit.
func Serve(control, returns *os.File) error {
	// A scheduler signals every process of a job. Whether to stop is the client's choice, and
	// it may want more batches before its checkpoint.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	socket, err := unixConn(control)
	if err != nil {
		return err
	}
	s, ended := &server{reads: newReads()}, make(chan error, 2)
	go func() { ended <- s.accept(&conn{socket: socket}) }()
	go func() { ended <- s.buffers.takeBack(returns) }()
	// A fork of a dead client may still hold the socket open.
	for parent, tick := os.Getppid(), time.Tick(parentCheck); os.Getppid() == parent; {
		select {
		case err := <-ended:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		case <-tick:
		}
	}
	return nil
}

// A server holds what its client has opened: a loader, a pipeline, a processor or a restorer.
type server struct {
	buffers buffers
	reads   *reads

	mu     sync.Mutex
	feed   *feed
	shared answerer // which many threads may use at once
}

// An answerer is a pipeline, a processor or a restorer.
type answerer interface {
	answer(c *conn, req *request) (*reply, error)
}

// accept serves each connection that is sent over the control socket.
func (s *server) accept(control *conn) error {
	for {
		socket, err := control.receiveSocket()
		if err != nil {
			return err
		}
		go s.serve(&conn{socket: socket, mapped: map[bufferID]bool{}})
	}
}

func (s *server) serve(c *conn) {
	defer c.close()
	defer s.buffers.abandonLentOn(c)
	for {
		req, err := c.receive()
		if err != nil {
			return
		}
		rep, err := s.answer(c, req)
		if err != nil {
			rep = &reply{Error: faultOf(err)}
		}
		if c.send(rep) != nil {
			return
		}
	}
}

func (s *server) answer(c *conn, req *request) (rep *reply, err error) {
	switch { // these never wait for another connection's request
	case req.Reserve > 0:
		return c.reserve(req.Reserve)
	case req.Needs != nil:
		return describeNeeds(req.Needs)
	case req.Supply != nil:
		if c.supplier == nil {
			c.supplier = &supplier{reads: s.reads}
		}
		return c.supplier.answer(req.Supply, c.inbox.bytes())
	}
	s.mu.Lock()
	if p := s.shared; p != nil {
		s.mu.Unlock()
		return p.answer(c, req)
	}
	defer s.mu.Unlock()
	switch {
	case s.feed != nil:
		return s.feed.answer(c, req)
	case req.OpenLoader != nil:
		s.feed, rep, err = openFeed(c, req.OpenLoader, &s.buffers, s.reads)
	case req.OpenPipeline != nil:
		s.shared, rep, err = openPipeline(req.OpenPipeline)
	case req.OpenProcessor != nil:
		s.shared, rep, err = openProcessor(req.OpenProcessor, &s.buffers)
	case req.OpenRestorer:
		s.shared, rep = openRestorer(&s.buffers), new(reply)
	default:
		err = fmt.Errorf("%w: nothing is open", errProtocol)
	}
	return rep, err
}
