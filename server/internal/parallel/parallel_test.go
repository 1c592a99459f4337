package parallel

import "testing"

func TestAPanicReachesItsCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "fault" {
			t.Errorf("recovered %v", p)
		}
	}()
	Each(16, 8, func(int) { panic("fault") })
}
