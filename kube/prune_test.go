package kube

import (
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/randfill"
)

func TestPruningNeverSpoilsAPodThatCanBeDecoded(t *testing.T) {
	var pod corev1.Pod
	randfill.NewWithSeed(1).NilChance(0.3).NumElements(0, 2).Fill(&pod)
	whole, err := pod.Marshal()
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		damaged, at := slices.Clone(whole), random.IntN(len(whole))
		damaged[at] = byte(random.IntN(256))
		if random.IntN(4) == 0 {
			damaged = damaged[:at]
		}
		pruned := podPruning.appendRest(nil, damaged)
		if new(corev1.Pod).Unmarshal(damaged) == nil && new(corev1.Pod).Unmarshal(pruned) != nil || len(pruned) > len(damaged) {
			t.Fatalf("with byte %d of %d changed, %d bytes became %d", at, len(whole), len(damaged), len(pruned))
		}
	}
}
