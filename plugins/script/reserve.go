package script

import "github.com/tracefin/tracefin/plugins/script/internal/noreserve"

func init() { noreserve.Done() }
