package manifest

import (
	"runtime"
	"runtime/metrics"
)

// A pacer bounds the garbage of parsing a large file. The objects take about
// four times their text, and Go would let the heap grow to twice what is live.
// It collects by itself, as GOGC and GOMEMLIMIT belong to the whole program.
type pacer struct {
	fileBytes uint64
	// limit is the size of the heap at which to collect next.
	limit uint64
}

func (p *pacer) pace() {
	const (
		largeFile = 16 * mebibyte
		// firstGrowth is in multiples of the file. Until then, Go's own pace will do.
		firstGrowth = 5
	)
	if p.fileBytes < largeFile || heapBytes() < p.limit {
		return
	}
	growth := p.fileBytes
	if p.limit == 0 {
		growth *= firstGrowth
	}
	runtime.GC()
	p.limit = max(p.limit, heapBytes()+growth)
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// A stringTable lets a file's objects share the keys and values that they
// repeat. It holds them as interfaces, since each of those is allocated too.
type stringTable map[string]any

func (t stringTable) share(s string) any {
	const maxEntries = 1 << 14
	if shared, found := t[s]; found {
		return shared
	}
	if len(t) == maxEntries {
		clear(t) // Names and UIDs would fill it without end.
	}
	t[s] = s
	return t[s]
}
