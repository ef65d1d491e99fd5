// Package remote lets [github.com/fixpix/fixpix/dataset.Open] read gs://, s3://, https:// and
// http:// addresses. Import it for its effect:
//
//	import _ "github.com/fixpix/fixpix/dataset/remote"
//
// Credentials, regions and endpoints come from each cloud's usual environment variables and files,
// which docs/cloud.md lists. A program that does not import it links none of the clouds' libraries.
package remote

import (
	"github.com/fixpix/fixpix/internal/storage"
	"github.com/fixpix/fixpix/internal/storage/network"
)

func init() { storage.Connect = network.New }
