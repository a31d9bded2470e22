//go:build profile

package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

// profiledSpan covers the start-up on a large cluster.
const profiledSpan = 8 * time.Second

// A build with the tag "profile" writes cpu.prof and heap.prof in the current folder. docs/reference/figures.md uses them.
func init() {
	runtime.MemProfileRate = 32 << 10
	cpu, heap := must(os.Create("cpu.prof")), must(os.Create("heap.prof"))
	check(pprof.StartCPUProfile(cpu))
	time.AfterFunc(profiledSpan, func() {
		pprof.StopCPUProfile()
		runtime.GC()
		check(pprof.WriteHeapProfile(heap))
	})
}

func must(file *os.File, err error) *os.File {
	check(err)
	return file
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
