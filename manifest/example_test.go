package manifest_test

import (
	"context"
	"fmt"

	"github.com/upyet/upyet/manifest"
)

func ExampleLoad() {
	set, err := manifest.Load(context.Background(), manifest.Input{Paths: []string{"../examples/shop/cache.yaml"}})
	if err != nil {
		fmt.Println(err)
	}
	for _, obj := range set.Objects {
		fmt.Println(obj.Source.Line, obj)
	}
	// Output:
	// 2 Cache shop/sessions
	// 11 CustomResourceDefinition caches.example.com
}
