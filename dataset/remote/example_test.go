package remote_test

import (
	"fmt"
	"log"

	"github.com/fixpix/fixpix/dataset"
	_ "github.com/fixpix/fixpix/dataset/remote"
)

func Example() {
	shards, err := dataset.Open("gs://my-bucket/train-{00000..01023}-of-01024")
	if err != nil {
		log.Fatal(err)
	}
	defer shards.Close()
	fmt.Println(shards.Describe())
}
