package option

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/internal/format/plaintext"
)

// A list is a value that is a list in JSON, and text on a command line.
type list[T any] struct{ typed[[]T] }

// UnmarshalJSON takes a list, or else the flag's text.
func (v *list[T]) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		return v.Set(asText(data))
	}
	values := make([]T, len(items))
	for i, item := range items {
		if string(item) == "null" || json.Unmarshal(item, &values[i]) != nil {
			return fmt.Errorf("item %d, %.40s, is not %s", i, item, kindOf[T]())
		}
	}
	return v.store(values)
}

// Numbers are apart by commas.
func Numbers(numbers *[]float64) Value {
	return &list[float64]{typed[[]float64]{"", parseNumbers[float64], storeIn(numbers)}}
}

// NumberFile is the path of a text file of numbers, apart by spaces, commas or lines. In JSON it may be the numbers themselves.
func NumberFile[T int | float64](numbers *[]T) Value {
	parse := func(path string) ([]T, error) {
		if err := checkLocal(path); err != nil {
			return nil, err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text, err := plaintext.Encoding{}.Decode(data)
		if err != nil {
			return nil, err
		}
		return parseNumbers[T](text)
	}
	return &list[T]{typed[[]T]{"", parse, storeIn(numbers)}}
}

func parseNumbers[T int | float64](text string) ([]T, error) {
	numbers := []T{}
	words := strings.Fields(strings.Trim(strings.TrimSpace(text), "[]"))
	for i, word := range words {
		word = strings.TrimSuffix(word, ",")
		if len(words) > 1 && !strings.HasSuffix(words[0], ",") && strings.Contains(word, ",") { // two columns, or a decimal comma
			return nil, fmt.Errorf("number %d, %.40q, is not %s", i+1, word, kindOf[T]())
		}
		for item := range strings.SplitSeq(word, ",") {
			n, err := strconv.ParseFloat(item, 64)
			if err != nil || float64(T(n)) != n {
				return nil, fmt.Errorf("number %d, %.40q, is not %s", len(numbers)+1, item, kindOf[T]())
			}
			numbers = append(numbers, T(n))
		}
	}
	return numbers, nil
}

func kindOf[T any]() string {
	if _, whole := any(*new(T)).(int); whole {
		return "a whole number"
	}
	return "a plain number"
}

// Each adds an element for each use of the flag. In JSON it is one text, or a list of them.
func Each[T any](all *[]T, parse func(string) (T, error)) Value {
	one := func(s string) ([]text, error) { return []text{text(s)}, nil }
	return &typed[[]text]{"", one, func(texts []text) error {
		for _, t := range texts {
			element, err := parse(string(t))
			if err != nil {
				return err
			}
			*all = append(*all, element)
		}
		return nil
	}}
}

// Fraction is a number between 0 and 1.
func Fraction(share *float64) Value {
	parse := func(text string) (float64, error) { return strconv.ParseFloat(text, 64) }
	ok := func(v float64) bool { return v > 0 && v < 1 }
	return checked("", parse, ok, "it must be between 0 and 1, such as 0.2", func(v float64) { *share = v })
}
