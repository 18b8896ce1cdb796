package main

import (
	"reflect"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	meshconfig "istio.io/api/mesh/v1alpha1"
	"istio.io/istio/pkg/config/schema/collections"
)

// listFields gives the fields of the spec of each kind in the API groups, by `group/Kind`, and those of
// the mesh's settings. A field is a dotted path, in which lists and maps leave no mark.
func listFields(groups []string) map[string][]string {
	kinds := map[string][]string{"MeshConfig": messageFields((&meshconfig.MeshConfig{}).ProtoReflect().Descriptor(), nil)}
	for _, schema := range collections.All.All() {
		if !slices.Contains(groups, schema.Group()) {
			continue
		}
		spec := must(schema.NewInstance())
		if message, ok := spec.(proto.Message); ok {
			kinds[schema.Group()+"/"+schema.Kind()] = messageFields(message.ProtoReflect().Descriptor(), nil)
		} else {
			kinds[schema.Group()+"/"+schema.Kind()] = structFields(reflect.TypeOf(spec))
		}
	}
	return kinds
}

func nest(name string, inner []string) []string {
	paths := []string{name}
	for _, path := range inner {
		paths = append(paths, name+"."+path)
	}
	return paths
}

func messageFields(message protoreflect.MessageDescriptor, outer []protoreflect.FullName) (paths []string) {
	// Google's own types, such as durations, are written as one value.
	if message == nil || message.ParentFile().Package() == "google.protobuf" || slices.Contains(outer, message.FullName()) {
		return nil
	}
	for i := range message.Fields().Len() {
		field := message.Fields().Get(i)
		inner := field.Message()
		if field.IsMap() {
			inner = field.MapValue().Message()
		}
		paths = append(paths, nest(field.JSONName(), messageFields(inner, append(outer, message.FullName())))...)
	}
	return paths
}

func structFields(t reflect.Type) (paths []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return structFields(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				paths = append(paths, nest(name, structFields(field.Type))...)
			} else if field.Anonymous {
				paths = append(paths, structFields(field.Type)...)
			}
		}
	}
	return paths
}
