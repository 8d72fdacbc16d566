package cryptography

import (
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"encoding/base64"
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/pikit-dev/pikit/api"
)

func (m module) toJWK(k *key) map[string]string {
	jwk := map[string]string{}
	put := func(name string, data []byte) { jwk[name] = base64.RawURLEncoding.EncodeToString(data) }
	switch public := k.public().(type) {
	case *rsa.PublicKey:
		jwk["kty"] = "RSA"
		put("n", public.N.Bytes())
		put("e", big.NewInt(int64(public.E)).Bytes())
	case *ecdsa.PublicKey:
		point, err := public.Bytes()
		m.Check(err)
		jwk["kty"], jwk["crv"] = "EC", public.Params().Name
		put("x", point[1:1+len(point)/2])
		put("y", point[1+len(point)/2:])
	case ed25519.PublicKey:
		jwk["kty"], jwk["crv"] = "OKP", "Ed25519"
		put("x", public)
	case *ecdh.PublicKey:
		jwk["kty"], jwk["crv"] = "OKP", "X25519"
		put("x", public.Bytes())
	}
	switch private := k.value.(type) {
	case *rsa.PrivateKey:
		for name, number := range map[string]*big.Int{
			"d": private.D, "p": private.Primes[0], "q": private.Primes[1],
			"dp": private.Precomputed.Dp, "dq": private.Precomputed.Dq, "qi": private.Precomputed.Qinv,
		} {
			put(name, number.Bytes())
		}
	case *ecdsa.PrivateKey:
		scalar, err := private.Bytes()
		m.Check(err)
		put("d", scalar)
	case ed25519.PrivateKey:
		put("d", private.Seed())
	case *ecdh.PrivateKey:
		put("d", private.Bytes())
	}
	return jwk
}

// jwkFields reads the members of a JSON Web Key. One that is absent or malformed is empty, which no key accepts.
type jwkFields map[string]string

func (f jwkFields) bytes(name string) []byte {
	data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(f[name], "="))
	if err != nil {
		return nil
	}
	return data
}

func (f jwkFields) number(name string) *big.Int { return new(big.Int).SetBytes(f.bytes(name)) }

func fromJWK(jwk jwkFields) (any, error) {
	value, err := jwk.key()
	if err != nil {
		return nil, &api.Error{
			Name: "TypeError", Code: "ERR_CRYPTO_INVALID_JWK", Message: "Invalid JWK: " + err.Error(),
		}
	}
	return value, nil
}

func (f jwkFields) key() (any, error) {
	isPrivate := f["d"] != ""
	switch {
	case f["kty"] == "RSA":
		public := rsa.PublicKey{N: f.number("n"), E: int(f.number("e").Int64())}
		if public.N.Sign() == 0 || public.E <= 0 {
			return nil, errors.New("an RSA key needs n and e")
		} else if !isPrivate {
			return &public, nil
		}
		private := &rsa.PrivateKey{
			PublicKey: public, D: f.number("d"), Primes: []*big.Int{f.number("p"), f.number("q")},
		}
		private.Precompute()
		return private, private.Validate()
	case f["kty"] == "EC":
		_, curve, err := findCurve(f["crv"])
		if err != nil {
			return nil, err
		} else if isPrivate {
			return ecdsa.ParseRawPrivateKey(curve, f.bytes("d"))
		}
		const uncompressed = 4
		return ecdsa.ParseUncompressedPublicKey(curve, slices.Concat([]byte{uncompressed}, f.bytes("x"), f.bytes("y")))
	case f["crv"] == "X25519" && isPrivate:
		return ecdh.X25519().NewPrivateKey(f.bytes("d"))
	case f["crv"] == "X25519":
		return ecdh.X25519().NewPublicKey(f.bytes("x"))
	case f["crv"] == "Ed25519" && len(f.bytes("d")) == ed25519.SeedSize:
		return ed25519.NewKeyFromSeed(f.bytes("d")), nil
	case f["crv"] == "Ed25519" && !isPrivate && len(f.bytes("x")) == ed25519.PublicKeySize:
		return ed25519.PublicKey(f.bytes("x")), nil
	}
	return nil, errors.New("it is not a whole RSA, EC, Ed25519 or X25519 key")
}
