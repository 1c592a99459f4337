package lookup

import "testing"

func TestAPanicInALookUpReachesItsCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "fault" {
			t.Errorf("recovered %v", p)
		}
	}()
	SideBySide(2*atOnce, func(int) { panic("fault") })
}
