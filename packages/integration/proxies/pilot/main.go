// Command pilot puts Istio's validation and configuration generator behind a pipe.
// It reads one JSON question a line, and writes one JSON answer a line. It opens no socket.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"istio.io/istio/pkg/log"
	"istio.io/istio/pkg/test"
)

// question has exactly one member.
type question struct {
	Validate  []json.RawMessage `json:"validate"`
	Configure *meshInput        `json:"configure"`
	Certify   *string           `json:"certify"`
	Fields    []string          `json:"fields"`
}

type answer struct {
	Value any    `json:"value"`
	Error string `json:"error,omitempty"`
}

func (q question) answer(t test.Failer) any {
	switch {
	case q.Configure != nil:
		return configure(t, *q.Configure)
	case q.Certify != nil:
		return certify(*q.Certify)
	case q.Fields != nil:
		return listFields(q.Fields)
	default:
		return validate(q.Validate)
	}
}

func main() {
	options := log.DefaultOptions()
	options.OutputPaths = []string{"stderr"}
	options.SetDefaultOutputLevel(log.OverrideScopeName, log.NoneLevel)
	check(log.Configure(options))

	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var q question
		if err := in.Decode(&q); errors.Is(err, io.EOF) {
			return
		} else {
			check(err)
		}
		var a answer
		if err := test.Wrap(func(t test.Failer) { a.Value = q.answer(t) }); err != nil {
			a.Error = err.Error()
		}
		check(out.Encode(a))
	}
}

// check stops the program on an error that no input should cause.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
