package option

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/fixpix/fixpix/internal/base/suggest"
	"github.com/fixpix/fixpix/internal/storage"
)

// typed is a [Value] of type T.
type typed[T any] struct {
	shown string
	parse func(string) (T, error)
	store func(T) error // checks the value first
}

func (v *typed[T]) String() string { return v.shown }
func (*typed[T]) Type() string     { return "value" }

func (v *typed[T]) Set(text string) error {
	value, err := v.parse(text)
	if err != nil {
		return err
	}
	v.shown = text
	return v.store(value)
}

// UnmarshalJSON takes a T. It takes anything else as the flag's text, so that a size may be
// "16GiB", and a number may come from an environment variable.
func (v *typed[T]) UnmarshalJSON(data []byte) error {
	var value T
	if json.Unmarshal(data, &value) != nil {
		return v.Set(asText(data))
	}
	return v.store(value)
}

// storeIn returns a store function that accepts every value.
func storeIn[T any](variable *T) func(T) error {
	return func(value T) error {
		*variable = value
		return nil
	}
}

// Func is a value that set reads.
func Func(set func(string) error) Value {
	parse := func(s string) (text, error) { return text(s), nil }
	return &typed[text]{"", parse, func(t text) error { return set(string(t)) }}
}

// String is any text. Its default is empty.
func String(s *string) Value { return Func(storeIn(s)) }

// Path is a file or a folder on this machine. Its default is what the variable holds.
func Path(path *string) Value {
	parse := func(s string) (text, error) { return text(s), nil }
	return &typed[text]{*path, parse, func(t text) error {
		*path = string(t)
		return checkLocal(*path)
	}}
}

// checkLocal refuses an address, which the system would take for a folder named "gs:".
func checkLocal(path string) error {
	if storage.IsAddress(path) {
		return errors.New("it must be a path on this machine, not an address")
	}
	return nil
}

// onOff is a value that package flag knows as a switch.
type onOff struct{ Value }

func (onOff) IsBoolFlag() bool { return true }
func (onOff) Type() string     { return "bool" }

// Switch is on or off.
func Switch(on *bool) Value {
	return onOff{&typed[bool]{strconv.FormatBool(*on), strconv.ParseBool, storeIn(on)}}
}

// Int is a whole number in base ten. The packages flag and pflag take 010, which "seq -w" gives, for eight.
func Int[T int | int64](n *T) Value {
	parse := func(text string) (T, error) {
		n, err := strconv.ParseInt(text, 10, 64)
		switch {
		case errors.Is(err, strconv.ErrSyntax):
			return 0, errors.New("it must be a whole number")
		case err != nil || int64(T(n)) != n:
			return 0, errors.New("it is too large")
		}
		return T(n), nil
	}
	return &typed[T]{strconv.FormatInt(int64(*n), 10), parse, storeIn(n)}
}

// checked returns a value that gives the error invalid unless it parses and ok accepts it.
func checked[T any](shown string, parse func(string) (T, error), ok func(T) bool, invalid string, store func(T)) Value {
	return &typed[T]{
		shown: shown,
		parse: func(text string) (T, error) {
			value, err := parse(text)
			if err != nil {
				return value, errors.New(invalid)
			}
			return value, nil
		},
		store: func(value T) error {
			if !ok(value) {
				return errors.New(invalid)
			}
			store(value)
			return nil
		},
	}
}

// Count is a whole number, 1 or more. While n is zero, the help shows no default.
func Count(n *int) Value {
	ok := func(count int) bool { return count >= 1 }
	return checked(strconv.Itoa(*n), strconv.Atoi, ok, "it must be a whole number, 1 or more", func(count int) { *n = count })
}

// Counts is one or more of what [Count] is: N,N... as text, and a number or a list in JSON.
func Counts(list *[]int) Value {
	parse := func(text string) (counts []int, err error) {
		for field := range strings.SplitSeq(text, ",") {
			n, bad := strconv.Atoi(strings.TrimSpace(field))
			counts, err = append(counts, n), errors.Join(err, bad)
		}
		return counts, err
	}
	ok := func(counts []int) bool { return len(counts) > 0 && slices.Min(counts) >= 1 }
	return checked("", parse, ok, "it must be one or more whole numbers, each 1 or more", func(counts []int) { *list = counts })
}

// Size is a number of bytes, such as 500MB. The help shows usual as the default.
func Size(n *int64, usual int64) Value {
	ok := func(size uint64) bool { return size >= 1 && size <= math.MaxInt64 }
	return checked(humanize.IBytes(uint64(usual)), humanize.ParseBytes, ok, "it must be a positive size, such as 500MB or 16GiB",
		func(size uint64) { *n = int64(size) })
}

// Share is one of several equal parts: I/N as text, and [I, N] in JSON.
func Share(index, count *int) Value {
	parse := func(text string) ([]int, error) {
		before, after, _ := strings.Cut(text, "/")
		i, badIndex := strconv.Atoi(before)
		n, badCount := strconv.Atoi(after)
		return []int{i, n}, errors.Join(badIndex, badCount)
	}
	ok := func(share []int) bool { return len(share) == 2 && 0 <= share[0] && share[0] < share[1] }
	return checked("", parse, ok, "it must be I/N with I from 0 to N-1, such as 0/4", func(share []int) { *index, *count = share[0], share[1] })
}

// OneOf is one of some words. The first is the default, and is stored at once.
func OneOf[S ~string](choice *S, words ...S) Value {
	*choice = words[0]
	return OneOrNone(choice, words...)
}

// OneOrNone is [OneOf] without a default.
func OneOrNone[S ~string](choice *S, words ...S) Value {
	parse := func(text string) (S, error) { return S(text), nil }
	return &typed[S]{string(*choice), parse, func(word S) error {
		if !slices.Contains(words, word) {
			return suggest.Unknown("value", word, words)
		}
		*choice = word
		return nil
	}}
}

// Roles gives names to roles: one ROLE=NAME for each use of the flag, and an object in JSON.
func Roles(names *map[string]string) Value {
	parse := func(pair string) (map[string]text, error) {
		role, name, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, errors.New("it must be ROLE=NAME, such as label=species")
		}
		return map[string]text{role: text(name)}, nil
	}
	return &typed[map[string]text]{"", parse, func(given map[string]text) error {
		for role, name := range given {
			if *names == nil {
				*names = map[string]string{}
			}
			(*names)[role] = string(name)
		}
		return nil
	}}
}
