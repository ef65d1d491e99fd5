// Package engine is the process behind the Python package: it runs one loader, pipeline,
// processor or restorer for the program that started it.
//
// The client gives it a control socket and a pipe. Each byte on the socket carries a new
// connection. On a connection the client sends a request and reads its reply, each a
// little-endian uint32 length and that much JSON. A client that is interrupted midway
// drops the connection and makes another, so every request can safely be repeated.
//
// Pixels never cross a socket. They lie in anonymous shared memory, whose descriptors
// travel with the replies. The client hands a batch's buffer back by writing to the pipe,
// which it can do from a finalizer, without a lock.
//
// A loader's source may be an object in the client, which then serves its reads over a
// connection of their own.
package engine

// Protocol is the version of the messages. The Python package has its own copy.
const Protocol = 5
