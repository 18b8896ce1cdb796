# A user-provided instance and a bound app, as Korifi 0.11 left them: one Secret key for each credential.
apiVersion: korifi.cloudfoundry.org/v1alpha1
kind: CFServiceInstance
metadata: { name: db, namespace: space-1, uid: instance-db, resourceVersion: "1" }
spec: { displayName: db, secretName: db, type: user-provided }
status:
  binding: { name: db }
---
apiVersion: v1
kind: Secret
metadata:
  name: db
  namespace: space-1
  uid: secret-db
  resourceVersion: "1"
  ownerReferences:
    - { apiVersion: korifi.cloudfoundry.org/v1alpha1, kind: CFServiceInstance, name: db, uid: instance-db }
type: servicebinding.io/postgresql
data:
  password: bm90LWEtc2VjcmV0 # not-a-secret
  type: cG9zdGdyZXNxbA== # postgresql
---
apiVersion: korifi.cloudfoundry.org/v1alpha1
kind: CFApp
metadata: { name: web, namespace: space-1, uid: app-web, resourceVersion: "1" }
---
apiVersion: korifi.cloudfoundry.org/v1alpha1
kind: CFServiceBinding
metadata:
  name: web-db
  namespace: space-1
  uid: binding-web-db
  resourceVersion: "1"
  labels: { servicebinding.io/provisioned-service: "true" }
  ownerReferences:
    - { apiVersion: korifi.cloudfoundry.org/v1alpha1, kind: CFServiceInstance, name: db, uid: instance-db }
spec:
  appRef: { name: web }
  service: { apiVersion: korifi.cloudfoundry.org/v1alpha1, kind: CFServiceInstance, name: db }
status:
  binding: { name: db }
---
apiVersion: servicebinding.io/v1beta1
kind: ServiceBinding
metadata:
  name: cf-binding-web-db
  namespace: space-1
  uid: mount-web-db
  resourceVersion: "1"
  labels:
    korifi.cloudfoundry.org/app-guid: web
    korifi.cloudfoundry.org/service-binding-guid: web-db
    korifi.cloudfoundry.org/service-credential-binding-type: app
  ownerReferences:
    - {
        apiVersion: korifi.cloudfoundry.org/v1alpha1,
        kind: CFServiceBinding,
        name: web-db,
        uid: binding-web-db,
      }
spec:
  name: db
  type: postgresql
  service: { apiVersion: korifi.cloudfoundry.org/v1alpha1, kind: CFServiceBinding, name: web-db }
  workload:
    apiVersion: apps/v1
    kind: StatefulSet
    selector:
      matchLabels: { korifi.cloudfoundry.org/app-guid: web }
