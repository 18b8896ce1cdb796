package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"

	listener "github.com/envoyproxy/go-control-plane/envoy/config/listener/v3"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	security "istio.io/api/security/v1beta1"
	"istio.io/istio/pilot/pkg/model"
	"istio.io/istio/pilot/pkg/xds/endpoints"
	"istio.io/istio/pilot/test/xds"
	"istio.io/istio/pkg/config"
	"istio.io/istio/pkg/config/constants"
	"istio.io/istio/pkg/config/mesh"
	_ "istio.io/istio/pkg/config/xds" // Registers the types that protojson needs.
	"istio.io/istio/pkg/kube/krt"
	"istio.io/istio/pkg/slices"
	"istio.io/istio/pkg/spiffe"
	"istio.io/istio/pkg/test"
)

type meshInput struct {
	Objects []json.RawMessage
	// The YAML of the mesh's settings.
	Settings string
	// The text of the key set that each URI serves.
	KeySets map[string]string
	Proxies []proxyInput
}

type proxyInput struct {
	Type                                model.NodeType
	Name, Namespace, ServiceAccount, IP string
	Labels, Annotations                 map[string]string
	// Of a sidecar, whether its outbound listeners are wanted instead of the inbound one.
	IsCaller bool
}

type proxyOutput struct {
	Identity  string            `json:"identity"`
	Listeners []json.RawMessage `json:"listeners"`
	Routes    []json.RawMessage `json:"routes"`
	Clusters  []json.RawMessage `json:"clusters"`
}

// configure gives Envoy's configuration for each of the proxies.
func configure(t test.Failer, input meshInput) []proxyOutput {
	settings, err := mesh.ApplyMeshConfigDefaults(input.Settings)
	if err != nil {
		t.Fatal(err)
	}
	options := xds.FakeOptions{MeshConfig: settings}
	for _, raw := range input.Objects {
		configs, object, err := admit(raw)
		if err != nil {
			t.Fatal(err)
		}
		if object != nil {
			options.KubernetesObjects = append(options.KubernetesObjects, object)
		}
		for _, c := range configs {
			c.Domain = constants.DefaultClusterLocalDomain
			inlineKeys(c, input.KeySets)
			options.Configs = append(options.Configs, c)
		}
	}
	// The old one would keep every earlier mesh alive.
	krt.GlobalDebugHandler = new(krt.DebugHandler)
	server := xds.NewFakeDiscoveryServer(t, options)
	return slices.Map(input.Proxies, func(p proxyInput) proxyOutput { return generate(t, server, p) })
}

// inlineKeys leaves pilot nothing to fetch or discover. A key set that was not given is unreachable,
// and gets the placeholder that pilot installs after a failed fetch.
func inlineKeys(c config.Config, keySets map[string]string) {
	if authentication, ok := c.Spec.(*security.RequestAuthentication); ok {
		for _, rule := range authentication.JwtRules {
			rule.Jwks = cmp.Or(rule.Jwks, keySets[rule.JwksUri], model.PublicOnlyJwks)
			rule.JwksUri = ""
		}
	}
}

func generate(t test.Failer, server *xds.FakeDiscoveryServer, p proxyInput) proxyOutput {
	settings, err := mesh.ApplyProxyConfig(p.Annotations["proxy.istio.io/config"], server.Env().Mesh())
	if err != nil {
		t.Fatal(err)
	}
	identity := spiffe.Identity{TrustDomain: settings.TrustDomain, Namespace: p.Namespace, ServiceAccount: p.ServiceAccount}
	proxy := server.SetupProxy(&model.Proxy{
		Type:             p.Type,
		ID:               p.Name + "." + p.Namespace,
		ConfigNamespace:  p.Namespace,
		IPAddresses:      []string{p.IP},
		Labels:           p.Labels,
		VerifiedIdentity: &identity,
		Metadata: &model.NodeMetadata{
			IstioVersion:   "1.31.0",
			ClusterID:      constants.DefaultClusterName,
			Labels:         p.Labels,
			Annotations:    p.Annotations,
			ServiceAccount: p.ServiceAccount,
			ProxyConfig:    (*model.NodeMetaProxyConfig)(settings.DefaultConfig),
		},
	})
	listeners := slices.Filter(server.Listeners(proxy), func(l *listener.Listener) bool {
		if p.IsCaller {
			return l.Name != model.VirtualInboundListenerName && l.Name != model.VirtualOutboundListenerName
		}
		return p.Type == model.Router || l.Name == model.VirtualInboundListenerName
	})
	output := proxyOutput{
		Identity:  identity.String(),
		Listeners: marshal(listeners),
		Routes:    marshal(server.RoutesFromListeners(proxy, listeners)),
		Clusters:  []json.RawMessage{},
	}
	// Envoy spends most of its start on clusters, so it gets only those that something names.
	text := must(json.Marshal(output))
	for _, c := range server.Clusters(proxy) {
		if !bytes.Contains(text, []byte(strconv.Quote(c.Name))) {
			continue
		}
		if c.EdsClusterConfig != nil {
			builder := endpoints.NewEndpointBuilder(c.Name, proxy, server.PushContext())
			c.LoadAssignment = builder.BuildClusterLoadAssignment(server.Env().EndpointIndex)
		}
		output.Clusters = append(output.Clusters, must(protojson.Marshal(c)))
	}
	return output
}

func marshal[M proto.Message](messages []M) []json.RawMessage {
	return slices.Map(messages, func(m M) json.RawMessage { return must(protojson.Marshal(m)) })
}
