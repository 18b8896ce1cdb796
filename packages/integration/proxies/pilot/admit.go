package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"istio.io/istio/pilot/pkg/config/kube/crd"
	"istio.io/istio/pkg/config"
	schemas "istio.io/istio/pkg/config/crd"
	"istio.io/istio/pkg/kube"
	"istio.io/istio/pkg/test/env"
)

// The CRDs of Istio and of Gateway API, as the pinned module ships them.
var definitions = sync.OnceValue(func() *schemas.Validator {
	validator := must(schemas.NewValidatorFromFilesWithOptions([]string{
		filepath.Join(env.IstioSrc, "manifests/charts/base/files/crd-all.gen.yaml"),
		filepath.Join(env.IstioSrc, "tests/integration/pilot/testdata/gateway-api-crd.yaml"),
	}, schemas.WithoutCRDValidation()))
	validator.SkipMissing = true
	return validator
})

// admit does what the API server and Istio's webhook do: it fills in defaults, and validates.
// It gives either one of Istio's objects, or another that pilot reads through Kubernetes' client.
func admit(raw json.RawMessage) ([]config.Config, runtime.Object, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(raw); err != nil {
		return nil, nil, err
	}
	if err := definitions().ValidateCustomResource(object); err != nil {
		return nil, nil, err
	}
	defaulted := must(object.MarshalJSON())
	if strings.HasSuffix(object.GroupVersionKind().Group, ".istio.io") {
		configs, _, err := crd.ParseInputs(string(defaulted))
		return configs, nil, err
	}
	typed, _, err := kube.IstioCodec.UniversalDeserializer().Decode(defaulted, nil, nil)
	return nil, typed, err
}

// validate gives, for each object, why it is refused, or an empty string.
func validate(objects []json.RawMessage) []string {
	refusals := make([]string, len(objects))
	for i, raw := range objects {
		if _, _, err := admit(raw); err != nil {
			refusals[i] = err.Error()
		}
	}
	return refusals
}
