// Package option describes an option once, for the command line and for Python. Its [Value] is a
// flag for the packages flag and pflag, and also takes a keyword's value as JSON.
package option

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/storage"
)

// An Option is a flag of the command and a keyword of Python.
type Option struct {
	Flag  string // without dashes
	Value Value
	Usage string // a word in backquotes names the value
}

// Keyword returns the option's name in Python.
func (o Option) Keyword() string { return setting.Flag("", o.Flag, "")[setting.Python] }

// IsSwitch reports whether the flag may be given without a value.
func (o Option) IsSwitch() bool {
	_, ok := o.Value.(onOff)
	return ok
}

// A Value checks what a user gives, and stores it in a variable.
type Value interface {
	Set(text string) error // as it is typed on a command line
	String() string        // the default, until Set is called
	Type() string
	json.Unmarshaler
}

// Decode sets options from Python's keywords. A null leaves the default.
func Decode(options []Option, keywords map[string]json.RawMessage) error {
	byKeyword := map[string]Option{}
	for _, o := range options {
		byKeyword[o.Keyword()] = o
	}
	given := slices.Sorted(maps.Keys(keywords))
	for _, keyword := range given {
		if _, ok := byKeyword[keyword]; !ok {
			return suggest.Unknown("option", keyword, slices.Sorted(maps.Keys(byKeyword)))
		}
	}
	for _, keyword := range given {
		o, data := byKeyword[keyword], keywords[keyword]
		if string(data) == "null" {
			continue
		}
		if err := o.Value.UnmarshalJSON(data); err != nil {
			if o.IsSwitch() { // whose error quotes strconv
				err = errors.New("it must be True or False")
			}
			return fmt.Errorf("%s cannot be %.200q: %w", keyword, storage.Redact(asText(data)), err)
		}
	}
	return nil
}

// A text is a string in JSON. One that is not UTF-8, as a path need not be, is {"bytes": BASE64}.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	var wrapped struct{ Bytes []byte }
	if json.Unmarshal(data, &wrapped) == nil && wrapped.Bytes != nil {
		*t = text(wrapped.Bytes)
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

// asText returns a JSON value as a command line would have it. A list is written as a shard is, I/N.
func asText(data json.RawMessage) string {
	var t text
	var list []json.RawMessage
	switch {
	case json.Unmarshal(data, &t) == nil:
		return string(t)
	case json.Unmarshal(data, &list) == nil:
		var parts []string
		for _, item := range list {
			parts = append(parts, asText(item))
		}
		return strings.Join(parts, "/")
	}
	return string(data)
}
