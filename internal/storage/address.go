package storage

import (
	"path"
	"regexp"
	"strings"
)

// A Network is the host's files, and those at the addresses that it has admitted. It reaches no others.
type Network interface {
	FS

	// Admit keeps an address's credentials, and returns its name, which has none. It is not
	// called once the file system is in use.
	Admit(address string) (name string, err error)
}

// Connect returns a new [Network]. It is nil unless the program imports the package dataset/remote,
// so that no other links the clouds' libraries.
var Connect func() (Network, error)

// A scheme of one letter is a drive.
var scheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+://`)

// IsAddress reports whether a name starts with a scheme, such as gs://.
func IsAddress(name string) bool { return strings.Contains(name, "://") && scheme.MatchString(name) }

// IsWeb reports whether a name is on a web server, which lists no folders.
func IsWeb(name string) bool {
	return strings.HasPrefix(name, "https://") || strings.HasPrefix(name, "http://")
}

// SplitAddress cuts gs://bucket/a/b into gs://bucket and a/b. A local path has no origin.
func SplitAddress(name string) (origin, rest string) {
	if !IsAddress(name) {
		return "", name
	}
	start := strings.Index(name, "://") + len("://")
	host, rest, _ := strings.Cut(name[start:], "/")
	return name[:start+len(host)], rest
}

// Join is [path.Join] for a folder that may be an address. What climbs out of a bucket does not enter another.
func Join(folder, name string) string {
	origin, rest := SplitAddress(folder)
	if origin == "" {
		return path.Join(folder, name)
	}
	return strings.TrimSuffix(origin+"/"+path.Join(".", rest, name), "/.")
}

// A password that was not escaped may hold a slash. It is told from a port by not being a number.
var (
	userinfo = regexp.MustCompile(`(?s)://(?:[^/]*|[^/:]*:\d*[^/\d].*?)@`)
	query    = regexp.MustCompile(`(?s)(://[^?#]*)[?#].*`)
)

// Redact returns a name without the parts of an address that may be credentials.
func Redact(name string) string {
	return query.ReplaceAllString(userinfo.ReplaceAllString(name, "://"), "$1")
}
