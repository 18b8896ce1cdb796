apiVersion: gateway.kyma-project.io/v1beta2
kind: APIRule
metadata:
  name: billing
  namespace: demo
spec:
  gateway: kyma-system/kyma-gateway
  hosts: [billing.example.com]
  service: { name: billing, port: 8080 }
  rules:
    - path: /health
      methods: [GET]
      noAuth: true
    - path: /invoices
      methods: [GET]
      jwt:
        authentications:
          - issuer: https://id.example
            jwksUri: https://id.example/jwks
