apiVersion: gateway.kyma-project.io/v1beta1
kind: APIRule
metadata:
  name: shop
  namespace: demo
spec:
  gateway: kyma-system/kyma-gateway
  host: shop.example.com
  service: { name: shop, port: 8080 }
  rules:
    - path: /catalog/.*
      methods: [GET]
      accessStrategies:
        - handler: no_auth
    - path: /orders
      methods: [GET, POST]
      accessStrategies:
        - handler: jwt
          config:
            trusted_issuers: [https://id.example]
            jwks_urls: [https://id.example/jwks]
            required_scope: [orders]
