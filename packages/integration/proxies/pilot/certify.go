package main

import (
	"sync"
	"time"

	"istio.io/istio/security/pkg/pki/util"
)

type credential struct {
	Cert string `json:"cert"`
	Key  string `json:"key"`
	Root string `json:"root"`
}

func generateCertificate(options util.CertOptions) (cert, key []byte) {
	options.NotBefore, options.TTL, options.ECSigAlg = time.Now().Add(-time.Minute), 7*24*time.Hour, util.EcdsaSigAlg
	cert, key, err := util.GenCertKeyFromOptions(options)
	check(err)
	return cert, key
}

// The authority lives as long as the process.
var authority = sync.OnceValues(func() ([]byte, []byte) {
	return generateCertificate(util.CertOptions{Org: "test", IsCA: true, IsSelfSigned: true})
})

// certify issues a certificate for a SPIFFE URI or a DNS name.
func certify(name string) credential {
	root, rootKey := authority()
	cert, key := generateCertificate(util.CertOptions{
		Host:       name,
		Org:        "test",
		SignerCert: must(util.ParsePemEncodedCertificate(root)),
		SignerPriv: must(util.ParsePemEncodedKey(rootKey)),
		IsClient:   true,
		IsServer:   true,
	})
	return credential{Cert: string(cert), Key: string(key), Root: string(root)}
}
