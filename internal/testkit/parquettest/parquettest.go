// Package parquettest writes simple Parquet files.
package parquettest

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/require"
)

const magic = "PAR1"

// A Column has bytes, or text, in every row.
type Column struct {
	Name   string
	Text   bool
	Values [][]byte
}

// File returns a file with a row group for every so many rows, in which each column is one plain page.
func File(tb testing.TB, each int, codec format.CompressionCodec, columns ...Column) []byte {
	tb.Helper()
	rows := len(columns[0].Values)
	meta := format.FileMetaData{NumRows: int64(rows), Schema: []format.SchemaElement{{Name: "schema", NumChildren: thrift.New(int32(len(columns)))}}}
	for _, c := range columns {
		element := format.SchemaElement{Name: c.Name, Type: thrift.New(format.ByteArray)}
		if c.Text {
			element.ConvertedType = thrift.New(deprecated.UTF8)
		}
		meta.Schema = append(meta.Schema, element)
	}
	file := []byte(magic)
	for start := 0; start < rows; start += each {
		end := min(start+each, rows)
		group := format.RowGroup{NumRows: int64(end - start)}
		for _, c := range columns {
			stored, inflated := page(tb, c.Values[start:end], codec)
			group.Columns = append(group.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
				Codec: codec, NumValues: group.NumRows, DataPageOffset: int64(len(file)), TotalCompressedSize: int64(len(stored)), TotalUncompressedSize: int64(inflated),
			}})
			file = append(file, stored...)
		}
		meta.RowGroups = append(meta.RowGroups, group)
	}
	footer := marshal(tb, &meta)
	return slices.Concat(file, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
}

// page returns a page with its header, and the length of its values.
func page(tb testing.TB, values [][]byte, codec format.CompressionCodec) (stored []byte, inflated int) {
	tb.Helper()
	var body []byte
	for _, v := range values {
		body = append(binary.LittleEndian.AppendUint32(body, uint32(len(v))), v...)
	}
	switch stored = body; codec {
	case format.Snappy:
		stored = snappy.Encode(nil, body)
	case format.Zstd:
		stored = zstd.EncodeTo(nil, body)
	}
	return append(marshal(tb, &format.PageHeader{
		UncompressedPageSize: int32(len(body)), CompressedPageSize: int32(len(stored)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: int32(len(values))}),
	}), stored...), len(body)
}

func marshal(tb testing.TB, v any) []byte {
	tb.Helper()
	data, err := thrift.Marshal(new(thrift.CompactProtocol), v)
	require.NoError(tb, err)
	return data
}
