package kube

import (
	"errors"

	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
	"github.com/rolltop/rolltop/model/kinds"
)

// Most of the bytes of an event or an untroubled pod are in fields that store.Trim removes. The numbers are those of
// core/v1/generated.proto.
var (
	metadataPruning  = within(pruning{12: drop, 17: drop}) // annotations, managedFields
	containerPruning = within(pruning{
		3: drop, 4: drop, 7: drop, 19: drop, // command, args, env, envFrom
		9: drop, 12: drop, 15: drop, // volumeMounts, lifecycle, securityContext
		10: drop, 11: drop, 22: drop, // the probes
		13: drop, 14: drop, 20: drop, // terminationMessagePath, imagePullPolicy, terminationMessagePolicy
		8: within(pruning{2: drop}), // resources.requests
	})
	// allocatedResources, resources, volumeMounts, user
	containerStatusPruning = within(pruning{10: drop, 11: drop, 12: drop, 13: drop})

	podPruning = pruning{
		1: metadataPruning,
		2: within(pruning{ // spec
			1: dropUnless(isVolumeOfClaim), 22: drop, // volumes, tolerations
			2: containerPruning, 20: containerPruning,
		}),
		3: within(pruning{2: dropUnless(isReadyCondition), 8: containerStatusPruning, 10: containerStatusPruning}), // status
	}
	eventPruning = pruning{1: metadataPruning}
)

func isVolumeOfClaim(volume []byte) bool {
	const source, claim = 2, 10
	return valueOf(valueOf(volume, source), claim) != nil
}

func isReadyCondition(condition []byte) bool {
	const conditionType = 1
	return string(valueOf(condition, conditionType)) == string(corev1.PodReady)
}

// An itemDecoder decodes the objects of a list, one after the other.
type itemDecoder struct{ pruned []byte }

func (d *itemDecoder) decode(kind model.Kind, encoded []byte) (model.Object, error) {
	if kind == model.PodKind {
		return d.decodePod(encoded)
	}
	if kind == model.EventKind {
		encoded = d.prune(eventPruning, encoded)
	}
	object, err := kinds.NewObject(kind)
	message, ok := object.(interface{ Unmarshal([]byte) error })
	if !ok {
		return nil, errors.Join(err, errNotAList)
	}
	return object, message.Unmarshal(encoded)
}

// prune returns bytes that last until the next call.
func (d *itemDecoder) prune(p pruning, encoded []byte) []byte {
	d.pruned = p.appendRest(d.pruned[:0], encoded)
	return d.pruned
}

// decodePod decodes in full only a pod that needs explaining, which nearly none of a long list do.
func (d *itemDecoder) decodePod(encoded []byte) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if pod.Unmarshal(d.prune(podPruning, encoded)) == nil && model.Untroubled(pod) {
		return pod, nil
	}
	pod.Reset()
	return pod, pod.Unmarshal(encoded)
}
