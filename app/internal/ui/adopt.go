package ui

import (
	"reflect"
	"slices"

	"fyne.io/fyne/v2"
	"fyne.io/fyne/v2/canvas"
	"fyne.io/fyne/v2/container"
	"fyne.io/fyne/v2/layout"
	"fyne.io/fyne/v2/widget"
)

// A page is a function of the state, so each change describes the page anew. The widgets
// on screen are then kept and brought up to date, and with them the focus and the pointer's hover.

// keyLayout marks a part of a page, such as the row of one run. It is only ever taken for a part with the same key.
type keyLayout struct{ key string }

func (keyLayout) MinSize(objects []object) fyne.Size { return objects[0].MinSize() }

func (keyLayout) Layout(objects []object, size fyne.Size) { objects[0].Resize(size) }

func keyed(key string, o object) *fyne.Container {
	return container.New(keyLayout{key}, o)
}

func ownKey(o object) (string, bool) {
	if c, ok := o.(*fyne.Container); ok {
		l, ok := c.Layout.(keyLayout)
		return l.key, ok
	}
	return "", false
}

// keyOf is an object's key, or else the first text in it.
func keyOf(o object) string {
	if key, ok := ownKey(o); ok {
		return key
	}
	switch o := o.(type) {
	case *widget.RichText:
		return o.String()
	case *fyne.Container:
		for _, child := range o.Objects {
			if key := keyOf(child); key != "" {
				return key
			}
		}
	}
	return ""
}

// refill makes holder show parts, and reports whether that looks any different.
func refill(holder *fyne.Container, parts ...object) bool {
	fresh := &fyne.Container{Objects: present(parts)}
	changed := adoptChildren(holder, fresh)
	if changed {
		holder.Objects = fresh.Objects
	}
	return changed
}

// adopt moves the widgets of old into fresh, wherever they stand for the same thing, and updates them.
// The two are alike. It reports whether fresh looks any different from old.
func adopt(old, fresh object) (changed bool) {
	if old == fresh {
		return false
	}
	switch old := old.(type) {
	case *fyne.Container:
		return adoptChildren(old, fresh.(*fyne.Container))
	case *widget.RichText:
		segments := fresh.(*widget.RichText).Segments
		changed = !sameText(old.Segments[0], segments[0])
		if changed {
			old.Segments = segments
		}
	case *button:
		changed = old.become(fresh.(*button))
	case *toggle:
		changed = old.become(fresh.(*toggle))
	}
	return changed
}

func sameText(a, b widget.RichTextSegment) bool {
	first, second := a.(*widget.TextSegment), b.(*widget.TextSegment)
	return first.Text == second.Text && first.Style == second.Style
}

// alike reports whether old can be made to show what fresh does.
func alike(old, fresh object) bool {
	if reflect.TypeOf(old) != reflect.TypeOf(fresh) {
		return false
	}
	switch old := old.(type) {
	case *fyne.Container:
		oldKey, _ := ownKey(old)
		freshKey, _ := ownKey(fresh)
		return oldKey == freshKey && reflect.TypeOf(old.Layout) == reflect.TypeOf(fresh.(*fyne.Container).Layout)
	case *widget.RichText:
		return old.Wrapping == fresh.(*widget.RichText).Wrapping &&
			old.Truncation == fresh.(*widget.RichText).Truncation
	case *button:
		other := fresh.(*button)
		return old.identity == other.identity && (old.identity != "" || old.Text == other.Text)
	case *fill:
		other := fresh.(*fill)
		return old.paper == other.paper && old.edge == other.edge && old.shape.CornerRadius == other.shape.CornerRadius
	case *quote:
		return slices.Equal(old.source, fresh.(*quote).source)
	case *widget.Icon:
		return old.Resource.Name() == fresh.(*widget.Icon).Resource.Name()
	case *toggle, *widget.Separator, *layout.Spacer:
		return true
	case *canvas.Rectangle: // from atLeast
		return old.MinSize() == fresh.MinSize()
	}
	return old == fresh
}

// adoptChildren pairs each child with one that begins alike, or else with the next that is left.
// The containers stay fresh, since a layout may point at them.
func adoptChildren(old, fresh *fyne.Container) bool {
	sources := slices.Repeat([]int{-1}, len(fresh.Objects))
	for _, byKey := range []bool{true, false} {
		for i, child := range fresh.Objects {
			for j, candidate := range old.Objects {
				free := sources[i] < 0 && !slices.Contains(sources, j)
				if free && alike(candidate, child) && (!byKey || keyOf(candidate) == keyOf(child)) {
					sources[i] = j
				}
			}
		}
	}
	changed := len(old.Objects) != len(fresh.Objects)
	for i, j := range sources {
		changed = changed || i != j
		if j < 0 {
			continue
		}
		changed = adopt(old.Objects[j], fresh.Objects[i]) || changed
		if _, isContainer := old.Objects[j].(*fyne.Container); !isContainer {
			fresh.Objects[i] = old.Objects[j]
		}
	}
	return changed
}

func (b *button) become(fresh *button) (changed bool) {
	if b.ownState {
		return false
	}
	sameIcon := (b.Icon == nil) == (fresh.Icon == nil) && (b.Icon == nil || b.Icon.Name() == fresh.Icon.Name())
	changed = b.Text != fresh.Text || b.Importance != fresh.Importance || b.Disabled() != fresh.Disabled() || !sameIcon
	b.Text = fresh.Text
	b.Icon = fresh.Icon
	b.Importance = fresh.Importance
	b.OnTapped = fresh.OnTapped
	b.enabled(!fresh.Disabled())
	return changed
}

func (t *toggle) become(fresh *toggle) (changed bool) {
	changed = t.on != fresh.on || t.Disabled() != fresh.Disabled()
	t.on = fresh.on
	t.flip = fresh.flip
	if fresh.Disabled() {
		t.Disable()
	} else {
		t.Enable()
	}
	return changed
}
