package kube

import (
	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"

	"github.com/rolltop/rolltop/model"
)

// skipped has the protobuf fields of a message to leave out, by number. One with no entries of its own goes whole.
type skipped map[protowire.Number]skipped

// Most of a pod's bytes are in fields that store.Trim removes from an untroubled one. The numbers are those of
// core/v1/generated.proto.
var (
	skippedOfContainer = skipped{
		3: nil, 4: nil, 7: nil, 19: nil, // command, args, env, envFrom
		9: nil, 12: nil, 15: nil, // volumeMounts, lifecycle, securityContext
		10: nil, 11: nil, 22: nil, // the probes
		8: {2: nil}, // resources.requests
	}
	// allocatedResources, resources, volumeMounts, user
	skippedOfContainerStatus = skipped{10: nil, 11: nil, 12: nil, 13: nil}

	skippedOfPod = skipped{
		1: {12: nil, 17: nil}, // metadata: annotations, managedFields
		2: { // spec
			1: {2: {26: nil}}, 22: nil, // projected volumes, tolerations
			2: skippedOfContainer, 20: skippedOfContainer,
		},
		3: {8: skippedOfContainerStatus, 10: skippedOfContainerStatus}, // status
	}
)

// decodePod decodes in full only a pod that needs explaining, which nearly none of a long list do.
func decodePod(encoded []byte) (*corev1.Pod, error) {
	pod := &corev1.Pod{}
	if pod.Unmarshal(skippedOfPod.appendRest(make([]byte, 0, len(encoded)/2), encoded)) == nil && model.Untroubled(pod) {
		return pod, nil
	}
	pod.Reset()
	return pod, pod.Unmarshal(encoded)
}

// appendRest copies a message without the skipped fields. Whatever is malformed is left for the decoder to report.
func (s skipped) appendRest(to, message []byte) []byte {
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		within, isSkipped := s[number]
		switch {
		case !isSkipped || wireType != protowire.BytesType:
			to = append(to, message[:size]...)
		case within != nil:
			tagSize := protowire.SizeTag(number)
			value, _ := protowire.ConsumeBytes(message[tagSize:size])
			to = protowire.AppendBytes(append(to, message[:tagSize]...), within.appendRest(nil, value))
		}
		message = message[size:]
	}
	return append(to, message...)
}
