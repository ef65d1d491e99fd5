package dataset

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/fixpix/fixpix/internal/base/setting"
	"github.com/fixpix/fixpix/internal/format/plaintext"
)

// maxClassListBytes has room for a million long names.
const maxClassListBytes = 64 << 20

// ReadClasses reads a list of classes with one name on each line, in the options' Encoding. Blank lines, the spaces
// around a name, # comments and a header such as "class" do not count.
func (o Options) ReadClasses(r io.Reader) ([]string, error) {
	encoding, err := plaintext.Named(o.Encoding)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(r, maxClassListBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxClassListBytes {
		return nil, fmt.Errorf("the class list has more than %d bytes", maxClassListBytes)
	}
	text, err := encoding.Decode(data)
	if err != nil {
		return nil, err
	}
	return parseClasses(text)
}

func isNotUnicode(err error) bool { return errors.Is(err, plaintext.ErrNotUnicode) }

var headerWords = strings.Fields("class classes classname classnames name names label labels category categories id index list")

func parseClasses(text string) (names []string, err error) {
	for _, name := range plaintext.Lines(text) {
		names = append(names, name)
	}
	first := slices.Clone(names[:min(len(names), 1)])
	// A # is a name among symbols, and so is #ff0000 among its like.
	symbols := slices.ContainsFunc(names, func(name string) bool { return len(name) == 1 && name != "#" })
	if slices.ContainsFunc(names, func(name string) bool { return name[0] != '#' }) {
		names = where(names, func(name string) bool { return name[0] != '#' || name == "#" && symbols })
	}
	if len(names) > 0 && isOnly(names[0], headerWords) && !strings.ContainsAny(names[0], "0123456789") {
		couldBeClass := slices.Contains([]string{"name", "label", "category", "id", "index", "list"}, strings.ToLower(names[0]))
		switch {
		case !couldBeClass:
			names = names[1:]
		case first[0] == names[0]:
			return nil, fmt.Errorf("the first line, %q, could be a header or a class: delete it, or put a # comment above it", names[0])
		}
	}
	if len(names) == 0 {
		return nil, errors.New("the class list is empty")
	}
	return names, nil
}

// classFiles are the usual names of a data set's own list of classes.
var classFiles = []string{"classes.txt", "obj.names", "labels.txt", "class_names.txt", "_darknet.labels", "classes.names"}

var classTable = regexp.MustCompile(`(?i)^_?(classes|class[-_ ]?(dict|names?|list|map)|label[-_ ]?(map|names?|colou?rs)|categories|dataset_meta|synsets?|wnids|words)$`)

// isClassFile reports whether a file is named as one that lists classes, and not samples.
func isClassFile(name string) bool {
	first, rest, dotted := strings.Cut(name, ".")
	named := dotted && !strings.ContainsFunc(first, isDigit) && classTable.MatchString(first) // most label files have digits
	return named || slices.Contains(classFiles, name) || strings.HasSuffix("."+strings.ToLower(rest), ".labels.txt")
}

// classesIn reads the first list of classes that some folders have, if they have any.
func (o *opening) classesIn(folders ...folder) ([]string, error) {
	for _, f := range folders {
		for _, name := range classFiles {
			if i := slices.IndexFunc(f.others, func(other string) bool { return strings.EqualFold(other, name) }); i >= 0 {
				classes, err := parseFile(o.ctx, o.store, f.join(f.others[i]), parseClasses)
				o.note(f.path, err)
				return classes, err
			}
		}
	}
	return nil, nil
}

// classesInUse returns the classes of a data set whose annotations use some names: those of its own
// list, or the usual ones if they will do, or else the names in use.
func (f folder) classesInUse(used, usual []string) ([]string, error) {
	own, err := f.o.classesIn(f)
	if err != nil || len(f.o.classes.names) > 0 {
		return used, err
	}
	for i, name := range own {
		own[i] = norm.NFC.String(name)
	}
	lacks := func(list []string) int {
		numbers := numbersOf(list)
		return slices.IndexFunc(used, func(name string) bool {
			_, listed := numbers[name]
			return !listed
		})
	}
	switch {
	case own != nil && lacks(own) >= 0:
		return nil, fmt.Errorf("the list of classes in %s lacks %q", f.path, used[lacks(own)])
	case own != nil:
		return own, nil
	case usual != nil && lacks(usual) < 0:
		return usual, nil
	}
	if name, other := nearTwins(used); name != "" {
		return nil, setting.Errorf("the class %.60q %s: mend it, or list the classes with %v", name, differsOnlyFrom(other), classesOption)
	}
	return used, nil
}

// numbersOf returns the first place of each name.
func numbersOf(classes []string) map[string]int32 {
	numbers := make(map[string]int32, len(classes))
	for i, name := range slices.Backward(classes) {
		numbers[name] = int32(i)
	}
	return numbers
}

// fold returns a name without what a slip of the hand varies.
func fold(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(strings.TrimRight(norm.NFKC.String(name), ".,;")), " "))
}

func differsOnlyFrom(other string) string {
	return fmt.Sprintf("differs from %.60q only in case, spaces or punctuation", other)
}

// nearTwins returns a name that is likely to be a slip for an earlier one.
func nearTwins(classes []string) (name, other string) {
	folded := map[string]string{}
	for _, name := range classes {
		if other, twice := folded[fold(name)]; twice {
			return name, other
		}
		folded[fold(name)] = name
	}
	return "", ""
}

// extended returns a list of classes with those of another split that it lacks.
func extended(all, more []string) ([]string, error) {
	if all == nil || slices.Equal(all, more) {
		return more, nil
	}
	known, folded := map[string]bool{}, map[string]string{}
	for _, name := range all {
		known[norm.NFC.String(name)], folded[fold(name)] = true, name
	}
	all = slices.Clip(all)
	for _, name := range more {
		if known[norm.NFC.String(name)] {
			continue
		}
		if other, twice := folded[fold(name)]; twice {
			return nil, setting.Errorf("the class %.60q %s, a class of another split: mend it, or list the classes with %v", name, differsOnlyFrom(other), classesOption)
		}
		all = append(all, name)
	}
	return all, nil
}
