package about

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// A cache is a file of records of one size: the hash of a text, then its vector.
type cache struct {
	file       *os.File
	dimensions int
	vectors    map[[sha256.Size]byte][]float32
}

// openCache names the file after the endpoint and the model, so that two models' vectors never meet.
func openCache(dir string, e Endpoint, dimensions int) (*cache, error) {
	model := sha256.Sum256(fmt.Append(nil, e.url, " ", e.model, " ", dimensions))
	file, err := os.OpenFile(filepath.Join(dir, fmt.Sprintf("vectors-%x.bin", model[:6])), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(file)
	size := sha256.Size + 4*dimensions
	if torn := len(data) % size; err == nil && torn > 0 {
		data = data[:len(data)-torn]
		err = os.Truncate(file.Name(), int64(len(data)))
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	c := &cache{file, dimensions, map[[sha256.Size]byte][]float32{}}
	for record := range slices.Chunk(data, size) {
		vector := make([]float32, dimensions)
		for i := range vector {
			vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(record[sha256.Size+4*i:]))
		}
		c.vectors[[sha256.Size]byte(record)] = vector
	}
	return c, nil
}

func (c *cache) get(text string) []float32 { return c.vectors[sha256.Sum256([]byte(text))] }

func (c *cache) put(texts []string, vectors [][]float32) error {
	var records []byte
	for i, vector := range vectors {
		if len(vector) != c.dimensions {
			return fmt.Errorf("the endpoint gave vectors of %d and of %d dimensions", c.dimensions, len(vector))
		}
		key := sha256.Sum256([]byte(texts[i]))
		c.vectors[key], records = vector, append(records, key[:]...)
		for _, x := range vector {
			records = binary.LittleEndian.AppendUint32(records, math.Float32bits(x))
		}
	}
	_, err := c.file.Write(records)
	return err
}
