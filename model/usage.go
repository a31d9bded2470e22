package model

import corev1 "k8s.io/api/core/v1"

// Usage is an amount of CPU and memory.
type Usage struct {
	MilliCPU int64 `json:"milliCPU"`
	Memory   int64 `json:"memory"`
}

// UsageOf reads a resource list.
func UsageOf(list corev1.ResourceList) Usage {
	return Usage{list.Cpu().MilliValue(), list.Memory().Value()}
}

// Add sums two amounts.
func (u Usage) Add(other Usage) Usage {
	return Usage{u.MilliCPU + other.MilliCPU, u.Memory + other.Memory}
}
