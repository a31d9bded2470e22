package messages

import (
	"cmp"
	"regexp"
	"strconv"
)

// A Scaling is a step that a controller took to get more pods or fewer.
type Scaling struct {
	Up bool
	// ReplicaSet and To are empty for a controller that makes and deletes its pods itself.
	ReplicaSet string
	To         int32
	// From is nil also where the controller is too old to say.
	From *int32
}

// Versions differ: "to 2", "to 2 from 1" and "from 1 to 2".
var scaledReplicaSet = regexp.MustCompile(`^Scaled (up|down) replica set (\S+)(?: from (\d+))? to (\d+)(?: from (\d+))?`)

// ReadScaling reads an event of a workload.
func ReadScaling(reason, message string) (step Scaling, ok bool) {
	if reason == "SuccessfulCreate" || reason == "SuccessfulDelete" {
		return Scaling{Up: reason == "SuccessfulCreate"}, true
	}
	parts := scaledReplicaSet.FindStringSubmatch(message)
	if parts == nil {
		return Scaling{}, false
	}
	to, err := strconv.ParseInt(parts[4], 10, 32)
	step = Scaling{Up: parts[1] == "up", ReplicaSet: parts[2], To: int32(to)}
	if from, err := strconv.ParseInt(cmp.Or(parts[3], parts[5]), 10, 32); err == nil {
		step.From = new(int32(from))
	}
	return step, err == nil
}
