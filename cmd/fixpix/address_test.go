package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnAddressIsNoLocalPath(t *testing.T) {
	inWorkspace(t)
	fails(t, "run r.yaml pets --out gs://bucket/batches", "must be a path on this machine")
	assert.NoDirExists(t, "gs:")

	const signed = "http://user:secret@127.0.0.1:1/file?signature=secret"
	for _, before := range []string{"r.yaml pets --out ", "r.yaml pets --classes ", "r.yaml pets --indexes=", "r.yaml pets --weights ", "r.yaml pets --model ", ""} {
		_, stderr, code := call(t.Context(), "run --discard "+before+signed+" pets")
		assert.Equal(t, exitFailure, code, before)
		assert.Contains(t, stderr, "http://127.0.0.1:1/file", before)
		assert.NotContains(t, stderr, "secret", before)
	}
	const infer = "infer r.yaml pets --server http://127.0.0.1:1 --model m "
	for _, before := range []string{
		"preview r.yaml pets --out ", "demo --out ",
		infer + "--labels ", infer + "--model ", infer + "--ca ", infer + "--cert ", infer + "--key ", infer + "--header @",
	} {
		_, stderr, code := call(t.Context(), before+signed)
		assert.Equal(t, exitFailure, code, before)
		assert.Contains(t, stderr, "must be a path on this machine", before)
		assert.NotContains(t, stderr, "secret", before)
	}
}
