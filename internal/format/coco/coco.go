// Package coco reads COCO's instance and keypoint annotations, and draws their masks.
package coco

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fixpix/fixpix/raster"
)

// A File is a set of annotations.
type File struct {
	Images     []Image
	Names      []string   // of the images' files
	Categories []Category // in the order of their ids
	Annotated  bool       // it has annotations, as a list of test images does not
}

// An Image is a picture and its objects, in the file's order.
type Image struct {
	ID      ID
	Size    raster.Size // zero if it is not stated
	Objects []Object
}

// A Category is a class of objects.
type Category struct {
	ID   ID
	Name string

	Keypoints []string // the joints' names
}

// An Object is one annotation.
type Object struct {
	ID        int64      // -1 unless it is a number
	Box       [4]float32 // left, top, width and height
	Area      float32
	Category  int32 // its place in File.Categories
	image     int32
	Crowd     bool
	Shape     Shape
	Keypoints [][3]float32
}

// An ID is a whole number or, in some data sets, text.
type ID struct {
	Number int64
	Text   string
	set    bool
}

// UnmarshalJSON takes 7, 7.0 and "7" as the same.
func (id *ID) UnmarshalJSON(data []byte) error {
	var n whole
	if string(data) == "null" {
		return nil
	}
	if id.set = true; n.UnmarshalJSON(data) == nil {
		id.Number = int64(n)
	} else if json.Unmarshal(data, &id.Text) != nil {
		return fmt.Errorf("an id is a whole number or text, not %.20s", data)
	}
	return nil
}

func (id ID) String() string { return cmp.Or(id.Text, strconv.FormatInt(id.Number, 10)) }

// A number may be quoted, as some labelling tools write them.
type number float64

func (n *number) UnmarshalJSON(data []byte) error {
	v, err := strconv.ParseFloat(string(bytes.Trim(data, `" `)), 64)
	if *n = number(v); err != nil {
		return fmt.Errorf("%.20s is not a number", data)
	}
	return nil
}

// A whole is a number without a fraction, or a truth value. Null is zero.
type whole int64

func (n *whole) UnmarshalJSON(data []byte) error {
	text := string(bytes.Trim(data, `" `))
	if v, err := strconv.ParseInt(text, 10, 64); err == nil {
		*n = whole(v)
	} else if v, err := strconv.ParseFloat(text, 64); err == nil && v == math.Trunc(v) && math.Abs(v) <= 1<<53 {
		*n = whole(v)
	} else if text == "true" {
		*n = 1
	} else if text != "false" && text != "null" {
		return fmt.Errorf("%.20s is not a whole number", data)
	}
	return nil
}

// A reader takes a file one entry at a time, so that its text is never held.
type reader struct {
	*json.Decoder
	File
	shapes             bool
	objects            []Object
	images, categories slots
	scratch            Shape
}

// slots numbers ids as they are met, since an annotation may come before its image.
type slots map[ID]int32

func (s slots) of(id ID) int32 {
	slot, known := s[id]
	if !known {
		slot = int32(len(s))
		s[id] = slot
	}
	return slot
}

// places returns where each slot's id is in a list.
func (s slots) places(kind string, n int, idAt func(int) ID) ([]int32, error) {
	listed := make(map[ID]int32, n)
	for i := range n {
		if _, twice := listed[idAt(i)]; twice {
			return nil, fmt.Errorf("the %s id %v is listed twice", kind, idAt(i))
		}
		listed[idAt(i)] = int32(i)
	}
	places, ids := make([]int32, len(s)), make([]ID, len(s))
	for id, slot := range s {
		ids[slot] = id
	}
	for slot, id := range ids {
		var ok bool
		if places[slot], ok = listed[id]; !ok {
			return nil, fmt.Errorf("an annotation has the %s_id %v, which no %[1]s has", kind, id)
		}
	}
	return places, nil
}

// Read reads a file in UTF-8. It keeps the objects' shapes only if asked to.
func Read(from io.Reader, shapes bool) (*File, error) {
	r := reader{Decoder: json.NewDecoder(from), shapes: shapes, images: slots{}, categories: slots{}}
	if err := r.readLists(); err != nil {
		var syntax *json.SyntaxError
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			err = fmt.Errorf("the JSON is cut short: %w", err)
		case errors.As(err, &syntax):
			err = fmt.Errorf("the JSON is not valid after byte %d: %w", r.InputOffset(), err)
		}
		return nil, err
	}
	if len(r.Images) == 0 {
		return nil, errors.New(`it lists no "images", as COCO annotations do`)
	}
	if err := r.link(); err != nil {
		return nil, err
	}
	return &File{r.Images, r.Names, r.Categories, len(r.objects) > 0}, nil
}

func (r *reader) readLists() error {
	if open, err := r.Token(); err != nil || open != json.Delim('{') {
		return cmp.Or(err, errors.New(`COCO annotations are a JSON object with "images" and "annotations", and this is not an object`))
	}
	lists := map[string]func() error{"images": r.readImage, "annotations": r.readObject, "categories": r.readCategory}
	for r.More() {
		token, err := r.Token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		if read := lists[strings.ToLower(key)]; read != nil {
			err = r.readList(key, read)
		} else {
			err = r.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	if _, err := r.Token(); err != nil {
		return err
	}
	if _, err := r.Token(); !errors.Is(err, io.EOF) {
		return cmp.Or(err, errors.New("more JSON follows the annotations"))
	}
	return nil
}

func (r *reader) readList(key string, read func() error) error {
	switch open, err := r.Token(); {
	case err != nil || open == nil:
		return err
	case open != json.Delim('['):
		return fmt.Errorf("%q is not a list", key)
	}
	for i := 0; r.More(); i++ {
		if err := read(); err != nil {
			if wrong := (*json.UnmarshalTypeError)(nil); errors.As(err, &wrong) {
				err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value)
			}
			return fmt.Errorf("%s[%d]: %w", key, i, err)
		}
	}
	_, err := r.Token()
	return err
}

func (r *reader) readImage() error {
	var m struct {
		ID            ID
		Name          string `json:"file_name"`
		URL           string `json:"coco_url"`
		Width, Height whole
	}
	err := r.Decode(&m)
	if parts := strings.Split(m.URL, "/"); m.Name == "" && len(parts) > 1 { // as in LVIS
		m.Name = strings.Join(parts[len(parts)-2:], "/")
	}
	switch {
	case err != nil:
		return err
	case !m.ID.set || m.Name == "":
		return errors.New("it needs an id and a file_name")
	case min(m.Width, m.Height) < 0 || max(m.Width, m.Height) > raster.MaxSide:
		return fmt.Errorf("its width is %d and its height %d", m.Width, m.Height)
	case m.Width == 0 || m.Height == 0:
		m.Width, m.Height = 0, 0
	}
	r.Images = append(r.Images, Image{ID: m.ID, Size: raster.Size{H: int(m.Height), W: int(m.Width)}})
	r.Names = append(r.Names, m.Name)
	return nil
}

func (r *reader) readCategory() error {
	var c struct {
		ID        ID
		Name      string
		Keypoints []ID // some tools number them
	}
	switch err := r.Decode(&c); {
	case err != nil:
		return err
	case !c.ID.set:
		return errors.New("it has no id")
	}
	category := Category{ID: c.ID, Name: cmp.Or(strings.TrimSpace(c.Name), c.ID.String())}
	for _, joint := range c.Keypoints {
		category.Keypoints = append(category.Keypoints, joint.String())
	}
	r.Categories = append(r.Categories, category)
	return nil
}

// unread is a JSON value that nobody needs.
type unread struct{}

func (*unread) UnmarshalJSON([]byte) error { return nil }

func (r *reader) readObject() error {
	var a struct {
		ID              json.RawMessage
		Image           ID `json:"image_id"`
		Category        ID `json:"category_id"`
		BBox, Keypoints []number
		Area            *number
		IsCrowd         whole
		Segmentation    any
	}
	if a.Segmentation, r.scratch = new(unread), r.scratch[:0]; r.shapes {
		a.Segmentation = &r.scratch
	}
	switch err := r.Decode(&a); {
	case err != nil:
		return err
	case !a.Image.set || !a.Category.set:
		return errors.New("it needs an image_id and a category_id: give instances or keypoints, not captions or panoptic segments")
	case len(a.BBox) != 4:
		return fmt.Errorf("its bbox has %d numbers, not 4", len(a.BBox))
	case len(a.Keypoints)%3 != 0:
		return fmt.Errorf("its keypoints are %d numbers, not x, y and visibility for each", len(a.Keypoints))
	}
	o := Object{
		ID:   -1,
		Box:  [4]float32{float32(a.BBox[0]), float32(a.BBox[1]), float32(a.BBox[2]), float32(a.BBox[3])},
		Area: float32(a.BBox[2] * a.BBox[3]), Crowd: a.IsCrowd != 0, Shape: slices.Clone(r.scratch),
		image: r.images.of(a.Image), Category: r.categories.of(a.Category),
		Keypoints: make([][3]float32, len(a.Keypoints)/3),
	}
	if id := whole(0); len(a.ID) > 0 && string(a.ID) != "null" && id.UnmarshalJSON(a.ID) == nil {
		o.ID = int64(id)
	}
	if a.Area != nil {
		o.Area = float32(*a.Area)
	}
	for i, v := range a.Keypoints {
		o.Keypoints[i/3][i%3] = float32(v)
	}
	r.objects = append(r.objects, o)
	return nil
}

// link hands each object to its image.
func (r *reader) link() error {
	sortByID(r.Categories)
	images, err := r.images.places("image", len(r.Images), func(i int) ID { return r.Images[i].ID })
	if err != nil {
		return err
	}
	categories, err := r.categories.places("category", len(r.Categories), func(i int) ID { return r.Categories[i].ID })
	if err != nil {
		return err
	}
	counts := make([]int, len(r.Images))
	for _, o := range r.objects {
		counts[images[o.image]]++
	}
	room := make([]Object, len(r.objects))
	for i, n := range counts {
		r.Images[i].Objects, room = room[:0:n], room[n:]
	}
	for _, o := range r.objects {
		m := &r.Images[images[o.image]]
		o.Category = categories[o.Category]
		m.Objects = append(m.Objects, o)
	}
	return nil
}
