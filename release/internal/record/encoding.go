package record

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"

	"github.com/upyet/upyet/internal/object"
)

// storedIndex is an Index as it is stored.
type storedIndex struct {
	Format    int        `json:"format"`
	Revisions []Revision `json:"revisions"`
	Objects   []Object   `json:"objects"`
	Settings
}

func (x Index) marshal() []byte {
	raw, _ := json.Marshal(storedIndex{format, x.Revisions, x.Sorted(), x.Settings}) // It has nothing that could fail.
	return raw
}

func parseIndex(raw []byte) (Index, error) {
	var stored storedIndex
	if json.Unmarshal(raw, &stored) != nil || stored.Format < 1 {
		return Index{}, fmt.Errorf("%w: its index cannot be read", ErrDamaged)
	}
	if stored.Format > format {
		return Index{}, newerError(stored.Format)
	}
	x := Index{Revisions: stored.Revisions, Objects: make(map[object.Ref]Object, len(stored.Objects)), Settings: stored.Settings}
	for _, o := range stored.Objects {
		if o.Kind == "" || o.Name == "" {
			return Index{}, fmt.Errorf("%w: its index has an object with no name", ErrDamaged)
		}
		x.Objects[o.Ref()] = o
	}
	return x, nil
}

func newerError(version int) error {
	return fmt.Errorf("%w: it has the format %d, and this one reads up to %d; upgrade upyet", ErrNewer, version, format)
}

func compress(raw []byte) []byte {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed) // Neither the level nor a write to memory can fail.
	_, _ = w.Write(raw)
	_ = w.Close()
	return out.Bytes()
}

func decompress(compressed []byte) ([]byte, error) {
	r, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(r, maxBytes+1))
}
