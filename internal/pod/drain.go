package pod

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Drain waits until nothing in the pod listens or has a client on any of the ports. As the main container's preStop
// hook, it keeps that running until the TLS terminators in front of it have finished.
func Drain(ctx context.Context, ports []string) (err error) {
	ctx, done := context.WithCancel(ctx)
	defer done()
	every(ctx, 100*time.Millisecond, func() {
		var table []byte
		for _, name := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
			part, readErr := os.ReadFile(name)
			if readErr != nil && !errors.Is(readErr, fs.ErrNotExist) {
				err = readErr
			}
			table = append(table, part...)
		}
		if err != nil || !serving(string(table), ports) {
			done()
		}
	})
	return err
}

// serving reads the kernel's table of TCP sockets.
func serving(table string, ports []string) bool {
	const established, closeWait, listening = "01", "08", "0A"
	for line := range strings.Lines(table) {
		columns := strings.Fields(line)
		if len(columns) < 4 || !slices.Contains([]string{established, closeWait, listening}, columns[3]) {
			continue
		}
		_, hex, _ := strings.Cut(columns[1], ":")
		if port, err := strconv.ParseUint(hex, 16, 16); err == nil && slices.Contains(ports, strconv.FormatUint(port, 10)) {
			return true
		}
	}
	return false
}
