package remote_test

import (
	"net/http"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/dataset"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
	"github.com/fixpix/fixpix/raster"
)

func TestRemoteSizesAreFetchedOnce(t *testing.T) {
	var requests atomic.Int64
	files := buckettest.Files(tree(t))
	server := buckettest.Serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		files.ServeHTTP(w, r)
	}))
	for _, root := range buckettest.Roots(server) {
		for _, source := range sources[:2] {
			for _, most := range []int64{36, 0} {
				set, err := dataset.Open(root + "/" + source)
				require.NoError(t, err)
				requests.Store(0)
				sizes, err := dataset.SizeIndex{Source: set}.Sizes(t.Context())
				require.NoError(t, err)
				require.Len(t, sizes, 36)
				for i, size := range sizes {
					require.Equal(t, raster.Size{H: 200, W: 200 + i}, size)
				}
				require.LessOrEqual(t, requests.Load(), most, "%s/%s", root, source)
				require.NoError(t, set.Close())
			}
		}
	}
}
