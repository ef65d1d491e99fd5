package modelconfig

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// The limits of a config's numbers. The largest in use are sides of 4,096, and 2^24 pixels in two frames.
const (
	maxSide   = 8192
	maxPixels = 1 << 27 // of one image, with all of its tiles or frames
	maxTiles  = 256
)

// set reads a key's value into a field. As in transformers, null turns a setting off: it does not
// bring back the class's default.
func set[T any](field *T, parse func(v any) (T, error)) func(v any) error {
	return func(v any) (err error) {
		if v == nil {
			*field = *new(T)
			return nil
		}
		*field, err = parse(v)
		return err
	}
}

// setters holds how each key is stored.
type setters map[string]func(v any) error

// store reads those of some keys that it has.
func (s setters) store(keys object) error {
	const mostBytes = 1 << 16
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if keys[key] == nil {
			continue
		}
		var v any
		if len(keys[key]) > mostBytes || json.Unmarshal(keys[key], &v) != nil {
			return fmt.Errorf("%s is too large", key)
		}
		if err := s[key](v); err != nil {
			compact, _ := json.Marshal(v) // it came from JSON
			return fmt.Errorf("%s cannot be %.80s: %w", key, compact, err)
		}
	}
	return nil
}

func parseSwitch(v any) (bool, error) {
	on, ok := v.(bool)
	if !ok {
		return false, errors.New("it must be true or false")
	}
	return on, nil
}

func oneOf(words ...string) func(any) (string, error) {
	return func(v any) (string, error) {
		word, _ := v.(string)
		if !slices.Contains(words, word) {
			return "", errors.New("it must be one of " + strings.Join(words, ", "))
		}
		return word, nil
	}
}

func between(lo, hi float64) func(any) (float64, error) {
	return func(v any) (float64, error) {
		x, ok := v.(float64)
		if !ok || x < lo || x > hi {
			return 0, fmt.Errorf("it must be a number from %s to %s", decimal(lo), decimal(hi))
		}
		return x, nil
	}
}

func upTo(most int) func(any) (int, error) {
	return func(v any) (int, error) {
		x, ok := v.(float64)
		if !ok || x < 1 || x > float64(most) || x != math.Trunc(x) {
			return 0, fmt.Errorf("it must be a whole number from 1 to %d", most)
		}
		return int(x), nil
	}
}

// listOf reads a list of lo to hi items.
func listOf[T any](lo, hi int, parse func(any) (T, error)) func(any) ([]T, error) {
	return func(v any) (list []T, err error) {
		items, _ := v.([]any)
		if len(items) < lo || len(items) > hi {
			if lo == hi {
				return nil, fmt.Errorf("it must be a list of %d", lo)
			}
			return nil, fmt.Errorf("it must be a list of %d to %d", lo, hi)
		}
		list = make([]T, len(items))
		for i, item := range items {
			if list[i], err = parse(item); err != nil {
				return nil, err
			}
		}
		return list, nil
	}
}

// decimal writes a number so that it reads back as the same.
func decimal(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// channels holds one number for all channels, or one each for red, green and blue.
type channels []float64

func channelsBetween(lo, hi float64) func(any) (channels, error) {
	return func(v any) (channels, error) {
		if list, ok := v.([]any); !ok {
			v = []any{v}
		} else if len(list) != 1 && len(list) != 3 {
			return nil, errors.New("it must be one number, or one each for red, green and blue")
		}
		return listOf(1, 3, between(lo, hi))(v)
	}
}

func (c channels) String() string {
	texts := make([]string, len(c))
	for i, x := range c {
		texts[i] = decimal(x)
	}
	if len(slices.Compact(slices.Clone(texts))) == 1 {
		return texts[0]
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// A pair is a height and a width, or rows and columns.
type pair struct{ h, w int }

func square(side int) pair { return pair{side, side} }

func (p pair) String() string { return fmt.Sprintf("[%d, %d]", p.h, p.w) }

func (p pair) isSet() bool { return p != pair{} }

func (p pair) holds(q pair) bool { return p.h >= q.h && p.w >= q.w }

// parsePair reads a side, a list of two, or a height and a width.
func parsePair(v any) (pair, error) {
	s, err := sizeUpTo(maxSide)(v)
	if err == nil && s.side == 0 && !s.exact.isSet() {
		err = errors.New("it must have a height and a width")
	}
	return s.settled(true).exact, err
}

// A size is the key of that name in any of its spellings. Its meaning is the class's to say.
type size struct {
	side              int // a bare number
	exact, within     pair
	shortest, longest int
}

// settled reads a bare number as a square or as a shorter side.
func (s size) settled(isSquare bool) size {
	switch {
	case s.side == 0:
		return s
	case isSquare:
		return size{exact: square(s.side)}
	}
	return size{shortest: s.side}
}

func sizeUpTo(most int) func(any) (size, error) {
	return func(v any) (s size, err error) {
		switch v := v.(type) {
		case map[string]any:
			return sizeOfKeys(v, most)
		case []any:
			sides, err := listOf(2, 2, upTo(most))(v)
			if err != nil {
				return s, err
			}
			return size{exact: pair{sides[0], sides[1]}}, nil
		}
		s.side, err = upTo(most)(v)
		return s, err
	}
}

func sizeOfKeys(keys map[string]any, most int) (s size, err error) {
	maps.DeleteFunc(keys, func(_ string, v any) bool { return v == nil })
	names := slices.Sorted(maps.Keys(keys))
	fields, ok := map[string][]*int{
		"height width":               {&s.exact.h, &s.exact.w},
		"max_height max_width":       {&s.within.h, &s.within.w},
		"shortest_edge":              {&s.shortest},
		"longest_edge":               {&s.longest},
		"longest_edge shortest_edge": {&s.longest, &s.shortest},
		"max_pixels min_pixels":      {&s.longest, &s.shortest},
	}[strings.Join(names, " ")]
	if !ok || len(fields) != len(names) || keys["max_pixels"] != nil && most != maxPixels {
		return s, errors.New("it must have height and width, max_height and max_width, or shortest_edge, longest_edge or both")
	}
	for i, name := range names {
		if *fields[i], err = upTo(most)(keys[name]); err != nil {
			return s, err
		}
	}
	return s, nil
}

// A filter is a resizing step's method.
type filter string

const (
	nearest  filter = "nearest"
	lanczos  filter = "lanczos3"
	bilinear filter = "bilinear"
	bicubic  filter = "bicubic"
	box      filter = "box"
	hamming  filter = "hamming"
)

// parseFilter reads one of Pillow's numbers.
func parseFilter(v any) (filter, error) {
	for i, f := range []filter{nearest, lanczos, bilinear, bicubic, box, hamming} {
		if v == float64(i) {
			return f, nil
		}
	}
	return "", errors.New("it must be the number of one of Pillow's filters, from 0 to 5")
}
