package supervisor

import "time"

func (s *Supervisor) ShortenHour(to time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hourLength = to
}
