# What the two APIRules refer to, cut down to the fields that are read.
apiVersion: networking.istio.io/v1beta1
kind: Gateway
metadata: { name: kyma-gateway, namespace: kyma-system }
spec:
  selector: { istio: ingressgateway }
  servers:
    - hosts: ["*.example.com"]
      port: { number: 443, name: https, protocol: HTTPS }
      tls: { mode: SIMPLE, credentialName: gateway-certificate }
---
# The toggle. It decides who checks the tokens of v1beta1 APIRules, and of no others.
apiVersion: v1
kind: ConfigMap
metadata: { name: api-gateway-config, namespace: kyma-system }
data:
  api-gateway-config: "jwtHandler: ory"
---
apiVersion: v1
kind: Service
metadata: { name: shop, namespace: demo }
spec:
  selector: { app: shop }
  ports: [{ name: http, port: 8080 }]
---
apiVersion: v1
kind: Pod
metadata: { name: shop-1, namespace: demo, labels: { app: shop } }
spec:
  containers:
    - { name: app, image: example/shop }
    - { name: istio-proxy, image: istio/proxyv2 }
---
apiVersion: v1
kind: Service
metadata: { name: billing, namespace: demo }
spec:
  selector: { app: billing }
  ports: [{ name: http, port: 8080 }]
---
apiVersion: v1
kind: Pod
metadata: { name: billing-1, namespace: demo, labels: { app: billing } }
spec:
  containers:
    - { name: app, image: example/billing }
    - { name: istio-proxy, image: istio/proxyv2 }
