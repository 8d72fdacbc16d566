package subtle

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

func toJWK(der []byte, private bool) (*api.Object, error) {
	key, err := parse(der, private)
	if err != nil {
		return nil, err
	}
	jwk, public := &api.Object{}, key
	set := func(name string, data []byte) { jwk.Set(name, base64.RawURLEncoding.EncodeToString(data)) }
	if private, ok := key.(privateKey); ok {
		public = private.Public()
	}
	switch public := public.(type) {
	case *rsa.PublicKey:
		jwk.Set("kty", "RSA")
		set("n", public.N.Bytes())
		set("e", big.NewInt(int64(public.E)).Bytes())
	case *ecdsa.PublicKey:
		point, _ := public.Bytes() // the parser has checked it
		jwk.Set("kty", "EC").Set("crv", public.Params().Name)
		set("x", point[1:1+sizeOf(public)])
		set("y", point[1+sizeOf(public):])
	case ed25519.PublicKey:
		jwk.Set("kty", "OKP").Set("crv", "Ed25519")
		set("x", public)
	case *ecdh.PublicKey:
		jwk.Set("kty", "OKP").Set("crv", "X25519")
		set("x", public.Bytes())
	default:
		return nil, errKind
	}
	switch key := key.(type) {
	case *rsa.PrivateKey:
		for i, n := range []*big.Int{
			key.D, key.Primes[0], key.Primes[1], key.Precomputed.Dp, key.Precomputed.Dq, key.Precomputed.Qinv,
		} {
			set([]string{"d", "p", "q", "dp", "dq", "qi"}[i], n.Bytes())
		}
	case *ecdsa.PrivateKey:
		scalar, _ := key.Bytes() // the parser has checked it
		set("d", scalar)
	case ed25519.PrivateKey:
		set("d", key.Seed())
	case *ecdh.PrivateKey:
		set("d", key.Bytes())
	}
	return jwk, nil
}

// fromJWK gives a private key if the JWK has a d, and otherwise a public one.
func fromJWK(jwk map[string]string) ([]byte, error) {
	var malformed error
	field := func(name string) []byte {
		data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(jwk[name], "="))
		malformed = errors.Join(malformed, err)
		return data
	}
	key, err := keyOf(jwk["kty"], jwk["crv"], field)
	if err := errors.Join(malformed, err); err != nil {
		return nil, err
	} else if jwk["d"] != "" {
		return x509.MarshalPKCS8PrivateKey(key)
	}
	return x509.MarshalPKIXPublicKey(key)
}

func keyOf(kind, curve string, field func(name string) []byte) (any, error) {
	x, d := field("x"), field("d")
	switch private := len(d) > 0; {
	case kind == "RSA":
		public := rsa.PublicKey{N: integer(field("n")), E: int(integer(field("e")).Int64())}
		if !private {
			return &public, nil
		}
		key := &rsa.PrivateKey{
			PublicKey: public, D: integer(d), Primes: []*big.Int{integer(field("p")), integer(field("q"))},
		}
		return key, key.Validate()
	case curveOf(curve) != nil && private:
		return ecdsa.ParseRawPrivateKey(curveOf(curve), d)
	case curveOf(curve) != nil:
		return ecdsa.ParseUncompressedPublicKey(curveOf(curve), slices.Concat([]byte{4}, x, field("y")))
	case curve == "Ed25519" && len(d) == ed25519.SeedSize:
		return ed25519.NewKeyFromSeed(d), nil
	case curve == "Ed25519" && !private && len(x) == ed25519.PublicKeySize:
		return ed25519.PublicKey(x), nil
	case curve == "X25519" && private:
		return ecdh.X25519().NewPrivateKey(d)
	case curve == "X25519":
		return ecdh.X25519().NewPublicKey(x)
	}
	return nil, errKind
}
