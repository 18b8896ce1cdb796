apiVersion: gateway.kyma-project.io/v2
kind: APIRule
metadata:
  name: orders
  namespace: demo
spec:
  gateway: kyma-system/kyma-gateway
  hosts: [orders.example.com]
  service: { name: orders, port: 8080 }
  rules:
    - path: /orders/{**}
      methods: [GET, POST]
      jwt:
        authentications:
          - issuer: https://id.example
            jwksUri: https://id.example/jwks
