//go:build unix

package engine

import (
	"bytes"
	"encoding/binary"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

// The Python package's tests cover the engine as a whole.

func lendOne(t *testing.T, bs *buffers, c *conn) *reply {
	t.Helper()
	rep := new(reply)
	require.NoError(t, bs.lend(bs.allocate(64), c, rep))
	return rep
}

func handBack(t *testing.T, bs *buffers, ids ...bufferID) {
	t.Helper()
	pipe, err := binary.Append(nil, binary.LittleEndian, ids)
	require.NoError(t, err)
	require.ErrorIs(t, bs.takeBack(bytes.NewReader(pipe)), io.EOF)
}

func newConn() *conn { return &conn{mapped: map[bufferID]bool{}} }

func TestOnlyABufferThatNobodyHasIsReused(t *testing.T) {
	bs, c, dropped := new(buffers), newConn(), newConn()
	free, forked, lost := lendOne(t, bs, c), lendOne(t, bs, c), lendOne(t, bs, dropped)
	bs.abandonLentOn(dropped)
	handBack(t, bs, free.Loans[0].Buffer, free.Loans[0].Buffer, -forked.Loans[0].Buffer, lost.Loans[0].Buffer)

	require.Equal(t, &reply{Loans: free.Loans, Forget: []bufferID{forked.Loans[0].Buffer}, files: free.files}, lendOne(t, bs, c))
	fresh := lendOne(t, bs, c)
	require.Greater(t, fresh.Loans[0].Buffer, lost.Loans[0].Buffer)
	require.NotNil(t, fresh.files[0])
}

func TestSparesAreFreedOnlyOnceIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const held = 10
		bs, c := new(buffers), newConn()
		for range 5 {
			var ids []bufferID
			for range held {
				ids = append(ids, lendOne(t, bs, c).Loans[0].Buffer)
			}
			handBack(t, bs, ids...)
			time.Sleep(spareLife * 2 / 3)
		}
		time.Sleep(spareLife)
		require.Len(t, lendOne(t, bs, c).Forget, held-keptSpares)
		require.EqualValues(t, held, bs.lastID)
	})
}

func TestAnUnlinkedFileLeavesNoName(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	file, err := unlinkedFile()
	require.NoError(t, err)
	require.Contains(t, file.Name(), dir)
	require.NoFileExists(t, file.Name())
	require.NoError(t, file.Close())
}
