// Package given has the names that a Go block in docs/beam.md may use without declaring them.
package given

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/fixpix/fixpix/beam/shardio"
)

var ctx context.Context
