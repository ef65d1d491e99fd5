package shardio

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/require"

	"github.com/fixpix/fixpix/beam/internal/beamtest"
	"github.com/fixpix/fixpix/internal/testkit/buckettest"
)

func init() { beam.RegisterDoFn(reflect.TypeFor[retryFn]()) }

// A retryFn does what Dataflow and Flink do, and Prism does not: it drops a bundle that
// fails, with its output, and gives all its elements to a new DoFn.
type retryFn struct{ Job string }

func (f *retryFn) ProcessElement(ctx context.Context, bundle []int, emit func(int, int)) (err error) {
	for range 4 {
		if err = f.attempt(ctx, bundle); err == nil {
			for _, shard := range bundle {
				emit(0, shard)
			}
			break
		}
		beam.NewCounter(Namespace, "failed").Inc(ctx, 1)
	}
	return err
}

func (f *retryFn) attempt(ctx context.Context, bundle []int) error {
	fn := shardFn{Job: f.Job}
	err := fn.Setup(ctx)
	for i := 0; err == nil && i < len(bundle); i++ {
		_, _, err = fn.ProcessElement(ctx, bundle[i])
	}
	return err
}

// runBundles runs a job whose shards come in some bundles, each in a stage of its own.
func runBundles(t *testing.T, o Options, bundles ...[]int) (counters, error) {
	j, err := newJob(t.Context(), o)
	require.NoError(t, err)
	encoded, err := json.Marshal(j)
	require.NoError(t, err)
	p, s := beam.NewPipelineWithRoot()
	var done []beam.PCollection
	for _, bundle := range bundles {
		done = append(done, beam.ParDo(s, &retryFn{string(encoded)}, beam.Create(s, bundle)))
	}
	beam.ParDo(s, &manifestFn{string(encoded)}, beam.GroupByKey(s, beam.Flatten(s, done...)))
	return execute(t, p)
}

// faultyJob returns a job that writes through [beamtest.Midway], and a check that its
// folder equals an unbroken run's.
func faultyJob(t *testing.T) (o Options, check func()) {
	o = photoJob(t, mixRecipe)
	o.Epochs, o.Shuffle = 2, true
	run(t, o)
	want, dir := beamtest.Files(t, o.Out), t.TempDir()
	o.Out = beamtest.Faulty + dir
	return o, func() { require.Equal(t, want, beamtest.Files(t, dir)) }
}

// failOnce fails the first write to a file whose name holds part.
func failOnce(part string) func(string) error {
	var failed atomic.Bool
	return func(path string) error {
		if strings.Contains(filepath.Base(path), part) && !failed.Swap(true) {
			return syscall.ENOSPC
		}
		return nil
	}
}

// meet holds each write to a shard until two are under way.
func meet() func(string) error {
	var arrived atomic.Int32
	met := make(chan struct{})
	return func(string) error {
		if arrived.Add(1) == 2 {
			close(met)
		}
		select {
		case <-met:
			return nil
		case <-time.After(30 * time.Second):
			return errors.New("no other shard was written meanwhile")
		}
	}
}

func TestARetriedBundleLosesAndRepeatsNothing(t *testing.T) {
	o, check := faultyJob(t)
	beamtest.Midway = failOnce("-00002-of")
	n, err := runBundles(t, o, []int{0, 1, 2, 3})
	require.NoError(t, err)
	require.Equal(t, counters{"failed": 1, "kept": 2, "written": 4, "records": 92}, n)
	check()
}

func TestABundleMayRunTwiceAtOnce(t *testing.T) {
	o, check := faultyJob(t)
	beamtest.Midway = meet()
	n, err := runBundles(t, o, []int{0, 1, 2, 3}, []int{0, 1, 2, 3})
	require.NoError(t, err)
	require.Zero(t, n["failed"])
	require.Greater(t, n["written"], int64(4))
	check()
}

func TestShardsAreWrittenSideBySide(t *testing.T) {
	o, check := faultyJob(t)
	beamtest.Midway = meet()
	run(t, o)
	check()
}

func TestAFailedJobResumes(t *testing.T) {
	for _, part := range []string{"-00002-of", manifestName} {
		o, check := faultyJob(t)
		beamtest.Midway = failOnce(part)
		_, err := launch(t, o)()
		require.ErrorContains(t, err, syscall.ENOSPC.Error(), "Prism does not retry")
		for name := range beamtest.Files(t, strings.TrimPrefix(o.Out, beamtest.Faulty)) {
			require.NotContains(t, name, part)
		}
		o.Resume = true
		run(t, o)
		check()
	}
}

func TestResumingReplacesAShardThatIsCutShort(t *testing.T) {
	o := photoJob(t, cropRecipe)
	run(t, o)
	m := requireLocalRows(t, o)
	require.NoError(t, os.Truncate(filepath.Join(o.Out, m.Shards[1].Name), m.RecordBytes))
	o.Resume = true
	require.Equal(t, counters{"kept": 3, "written": 1, "records": 6}, run(t, o))
	requireLocalRows(t, o)
}

func TestNoManifestWithoutEveryShard(t *testing.T) {
	o := photoJob(t, cropRecipe)
	_, err := runBundles(t, o, []int{0, 1, 3})
	require.ErrorContains(t, err, "00002-of-00004")
	require.NoFileExists(t, filepath.Join(o.Out, manifestName))
}

func TestAStorageFaultIsRetriedAndNotSkipped(t *testing.T) {
	o := photoJob(t, cropRecipe)
	bucket := &buckettest.Proxy{To: buckettest.Files(os.DirFS(o.Sources[0]))}
	buckettest.Serve(t, bucket)
	var refusals atomic.Int32
	bucket.Spoil(func(_ int64, r *http.Request) buckettest.Fault {
		// The fingerprint does not read this photo.
		if r.Header.Get("Range") == "" && strings.HasSuffix(r.URL.Path, beamtest.PhotoName(22)) && refusals.Add(1) <= 2 {
			return buckettest.Forbidden
		}
		return buckettest.None
	})
	remote := o
	remote.Sources, remote.Skip = []string{"s3://data"}, true
	n, err := runBundles(t, remote, []int{0, 1, 2, 3})
	require.NoError(t, err)
	require.EqualValues(t, 1, n["failed"])
	require.Zero(t, requireLocalRows(t, o).Skipped)
}
