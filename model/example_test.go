package model_test

import (
	"fmt"
	"log"

	"github.com/tracefin/tracefin/model"
)

func ExampleParseFilter() {
	filter, err := model.ParseFilter("event == lost_events && count > 100")
	if err != nil {
		log.Fatal(err)
	}
	for _, e := range []model.Event{model.Loss(0, 2, 7), model.Loss(0, 2, 212)} {
		// Bind once for each type and CPU, and keep the result.
		fmt.Println(e.Text(), filter.Bind("top", e.CPU, e.Type).Passes(&e, ""))
	}
	_, err = model.ParseFilter("cpu = 1")
	fmt.Println(err)
	// Output:
	// 7 events lost false
	// 212 events lost true
	// column 5: write == instead of =
}

func ExampleUnit() {
	t, err := model.Nanoseconds.Parse("102.5")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(int64(t), model.Nanoseconds.Format(t+412_700), model.Nanoseconds.FormatDuration(412_700))
	// Output: 102500000000 102.500412700 412.7 µs
}

func ExampleArrayValue() {
	array := model.ArrayValue([]byte{1, 0, 0xfe, 0xff}, model.Element{Kind: model.KindInt, Size: 2})
	fmt.Println(array, array.Len(), array.Index(1).Int())
	// Output: {1,-2} 2 -2
}

func ExamplePrintable() {
	fmt.Println(model.Printable("bash\x1b[2J\n"))
	// Output: bash\x1b[2J\n
}
