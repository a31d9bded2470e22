// Package textfile reads the files that people write: the config and manifests.
package textfile

import (
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns UTF-8, whether the source is that or UTF-16 with a byte order mark, as Windows PowerShell writes.
// It stops at a limit in bytes.
func Read(source io.Reader, limit int64) ([]byte, error) {
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	decoded, err := io.ReadAll(io.LimitReader(transform.NewReader(source, decoder), limit+1))
	if int64(len(decoded)) > limit {
		return nil, fmt.Errorf("it is larger than the limit of %d MiB.\nCheck that it is the right file", limit>>20)
	}
	return decoded, err
}
