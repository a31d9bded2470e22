package model

import "time"

// An Observation is something that is normal for a moment, and a fault if it lasts. Once a figure moves it is another.
type Observation struct {
	Cause   CauseID
	Object  Ref
	Figures [2]Counts
	// Generation is that of the object, where a new one starts the wait anew.
	Generation int64
}

// A Sighting is when an observation was first made.
type Sighting struct {
	Time time.Time
	// AtFirstLook says that it was there already when rolltop began to watch.
	AtFirstLook bool
}
