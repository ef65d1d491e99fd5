package dataset

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fixpix/fixpix/internal/format/npz"
	"github.com/fixpix/fixpix/internal/format/picture"
	"github.com/fixpix/fixpix/internal/format/webdataset"
)

// members are a tar sample's files, by their extensions.
type members struct {
	*shardFile
	files map[string][]byte // with the keys of its JSON, once those are added
	json  map[string]json.RawMessage
	taken []string
}

func parseMembers(f *shardFile, rec *Record, seen *contents) ([]byte, error) {
	key, files, err := webdataset.Parse(rec.Encoded)
	if key != "" {
		rec.Name += " " + key
	}
	if err != nil {
		return nil, err
	}
	m := members{shardFile: f, files: files}
	if slices.ContainsFunc(slices.Collect(maps.Values(m.fields)), func(name string) bool { return strings.HasPrefix(name, "json/") }) {
		if err := m.addJSON(); err != nil {
			return nil, err
		}
	}
	if seen != nil {
		defer m.noteIn(seen, key)
	}
	if err := m.setTargets(rec); err != nil {
		return nil, err
	}
	label, found, err := m.take("label", m.notText([]string{"cls", "cls.txt", "class", "label"})...)
	if width := m.multiHotWidth(); found && width > 0 && rec.Extras[multiHot] == nil {
		var labels []int32
		labels, err = m.parseLabels(string(label))
		SetLabels(rec, labels, width)
	} else if found {
		var stored int32
		stored, err = m.parseLabel(string(label))
		rec.Label = labelOf(stored)
	}
	if err != nil {
		return nil, err
	}
	images := slices.DeleteFunc(slices.Collect(maps.Keys(files)), func(name string) bool {
		return !webdataset.IsImage(name) || slices.Contains(m.taken, name)
	})
	if len(images) > 1 {
		images = where(images, func(name string) bool { return picture.Is("." + name) }) // and not an array beside it
	}
	if len(images) > 1 {
		images = nil
	}
	image, found, err := m.take("image", images...)
	if err == nil && !found {
		err = whichField(slices.Sorted(maps.Keys(files)), "image")
	}
	return image, err
}

func (m *members) noteIn(seen *contents, key string) {
	_ = m.addJSON() // it matters only if a field is asked for
	for name := range m.files {
		if seen.fields = append(seen.fields, name); namesLabel(name) && !webdataset.IsImage(name) && !slices.Contains(m.taken, name) {
			seen.labels = append(seen.labels, name)
		}
	}
	if len(m.files) == 1 {
		seen.folders = append(seen.folders, path.Dir(key))
	}
}

func (m *members) take(role string, usual ...string) (data []byte, found bool, err error) {
	name, err := field(m.fields, m.files, role, usual...)
	m.taken = append(m.taken, name)
	return m.files[name], name != "", err
}

// addJSON makes each key of a sample's JSON a field, such as json/label.
func (m *members) addJSON() error {
	if m.files["json"] == nil || m.json != nil {
		return nil
	}
	if err := json.Unmarshal(m.files["json"], &m.json); err != nil {
		return fmt.Errorf("its json: %w", err)
	}
	for key, value := range m.json {
		var text string
		if json.Unmarshal(value, &text) == nil {
			value = []byte(text)
		}
		m.files["json/"+key] = value
	}
	return nil
}

func (m *members) setTargets(rec *Record) error {
	mask, _, err := m.take("mask", "mask.png", "seg.png", "segmentation.png")
	if err != nil {
		return err
	}
	if m.wantsMask() {
		rec.EncodedMask = append(rec.EncodedMask, mask...)
	}
	extras, images := m.namedTargets()
	for _, name := range slices.Concat(extras, images) {
		member, err := m.find(name)
		if err != nil {
			return err
		}
		if member == "" {
			continue
		}
		m.taken = append(m.taken, member)
		if _, isExtra := m.declared(name); !isExtra && !m.isText(name) && webdataset.IsImage(member) {
			setEncodedImage(rec, name, bytes.Clone(m.files[member]))
			continue
		}
		values, err := m.valuesOf(name, member)
		if err != nil {
			return fmt.Errorf("the extra %q: %w", name, err)
		}
		setExtra(rec, name, values)
	}
	return nil
}

// find returns the member that holds an extra or a further image, or "". A declared extra
// that has no file may be a key of the JSON.
func (m *members) find(name string) (string, error) {
	usual := []string{name, name + ".txt", name + ".png", name + ".jpg", name + ".npy", name + ".tif", name + ".tiff", name + ".json"}
	if name == caption && m.isText(name) && m.hasOneText() {
		usual = append(usual, "txt")
	}
	member, err := field(m.fields, m.files, name, usual...)
	if _, isExtra := m.declared(name); member != "" || err != nil || !isExtra {
		return member, err
	}
	if _, ambiguous := m.files["txt"]; ambiguous && name == caption {
		return "", nil
	}
	if err := m.addJSON(); err != nil {
		return "", err
	}
	return field(m.fields, m.files, name, "json/"+name)
}

// hasOneText reports whether every .txt file but the plain one is known to be something else.
func (m *members) hasOneText() bool {
	chosen := slices.Collect(maps.Values(m.fields))
	for member := range m.files {
		name, isText := strings.CutSuffix(member, ".txt")
		_, isExtra := m.declared(name)
		if isText && !isExtra && name != "cls" && !slices.Contains(chosen, member) {
			return false
		}
	}
	return true
}

// valuesOf reads an extra from a member.
func (m *members) valuesOf(name, member string) (any, error) {
	data := m.files[member]
	key, isKey := strings.CutPrefix(member, "json/")
	switch {
	case extension("."+member) == ".npy":
		file, err := npz.OpenFile(data)
		if err != nil {
			return nil, err
		}
		array := file.Array()
		array.Data = bytes.Clone(array.Data) // the record's buffer serves other samples
		return numbersIn(&array), nil
	case webdataset.IsImage(member):
		return nil, fmt.Errorf("its %s is an image", member)
	case !m.isText(name):
		return m.parseExtra(name, string(data))
	case isKey:
		return textsOfJSON(m.json[key])
	case strings.HasSuffix(member, ".json"):
		return textsOfJSON(data)
	}
	text, err := m.encoding.Decode(data)
	return m.textsOfFile(name, text), err
}
