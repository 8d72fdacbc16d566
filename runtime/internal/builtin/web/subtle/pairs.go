package subtle

import (
	"crypto"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"errors"
	"math/big"
	"slices"
)

// maxModulusBits keeps the making of an RSA key, which blocks the loop, to seconds.
const maxModulusBits = 4096

var errKind = errors.New("the key is not of a kind that this algorithm takes")

func curveOf(name string) elliptic.Curve {
	return map[string]elliptic.Curve{"P-256": elliptic.P256(), "P-384": elliptic.P384(), "P-521": elliptic.P521()}[name]
}

// generate makes a private key. kind is RSA or the name of a curve.
func generate(kind string, bits int) ([]byte, error) {
	var key any
	err := errKind
	switch {
	case kind == "RSA" && bits <= maxModulusBits:
		key, err = rsa.GenerateKey(rand.Reader, bits)
	case kind == "Ed25519":
		_, key, err = ed25519.GenerateKey(rand.Reader)
	case kind == "X25519":
		key, err = ecdh.X25519().GenerateKey(rand.Reader)
	case curveOf(kind) != nil:
		key, err = ecdsa.GenerateKey(curveOf(kind), rand.Reader)
	}
	if err != nil {
		return nil, err
	}
	return x509.MarshalPKCS8PrivateKey(key)
}

type privateKey interface{ Public() crypto.PublicKey }

func parsePrivate(der []byte) (privateKey, error) {
	key, err := x509.ParsePKCS8PrivateKey(der)
	private, _ := key.(privateKey)
	return private, err
}

func publicOf(private []byte) ([]byte, error) {
	key, err := parsePrivate(private)
	if err != nil {
		return nil, err
	}
	return x509.MarshalPKIXPublicKey(key.Public())
}

func sizeOf(curve elliptic.Curve) int { return (curve.Params().BitSize + 7) / 8 }

// sign uses PSS for an RSA key unless saltSize is negative.
func sign(hash crypto.Hash, saltSize int, private, data []byte) ([]byte, error) {
	key, err := parsePrivate(private)
	switch key := key.(type) {
	case ed25519.PrivateKey:
		return ed25519.Sign(key, data), nil
	case *rsa.PrivateKey:
		if saltSize < 0 {
			return rsa.SignPKCS1v15(nil, key, hash, digest(hash, data))
		}
		return rsa.SignPSS(rand.Reader, key, hash, digest(hash, data), &rsa.PSSOptions{SaltLength: saltSize})
	case *ecdsa.PrivateKey:
		r, s, err := ecdsa.Sign(rand.Reader, key, digest(hash, data))
		if err != nil {
			return nil, err
		}
		return slices.Concat(r.FillBytes(make([]byte, sizeOf(key))), s.FillBytes(make([]byte, sizeOf(key)))), nil
	}
	return nil, errors.Join(err, errKind)
}

func verify(hash crypto.Hash, saltSize int, public, data, signature []byte) bool {
	key, _ := x509.ParsePKIXPublicKey(public) // an invalid key makes verification fail
	switch key := key.(type) {
	case ed25519.PublicKey:
		return ed25519.Verify(key, data, signature)
	case *rsa.PublicKey:
		if saltSize < 0 {
			return rsa.VerifyPKCS1v15(key, hash, digest(hash, data), signature) == nil
		}
		return rsa.VerifyPSS(key, hash, digest(hash, data), signature, &rsa.PSSOptions{SaltLength: saltSize}) == nil
	case *ecdsa.PublicKey:
		size := sizeOf(key)
		return len(signature) == 2*size && ecdsa.Verify(key, digest(hash, data), integer(signature[:size]),
			integer(signature[size:]))
	}
	return false
}

func integer(data []byte) *big.Int { return new(big.Int).SetBytes(data) }

func oaep(hash crypto.Hash, encrypt bool, der, data, label []byte) ([]byte, error) {
	key, err := parse(der, !encrypt)
	switch key := key.(type) {
	case *rsa.PublicKey:
		return rsa.EncryptOAEP(hash.New(), rand.Reader, key, data, label)
	case *rsa.PrivateKey:
		return rsa.DecryptOAEP(hash.New(), nil, key, data, label)
	}
	return nil, errors.Join(err, errKind)
}

func parse(der []byte, private bool) (any, error) {
	if private {
		return x509.ParsePKCS8PrivateKey(der)
	}
	return x509.ParsePKIXPublicKey(der)
}

func agree(private, public []byte) ([]byte, error) {
	own, ownErr := parse(private, true)
	other, otherErr := parse(public, false)
	if key, ok := own.(*ecdsa.PrivateKey); ok {
		own, ownErr = key.ECDH()
	}
	if key, ok := other.(*ecdsa.PublicKey); ok {
		other, otherErr = key.ECDH()
	}
	ownKey, _ := own.(*ecdh.PrivateKey)
	otherKey, _ := other.(*ecdh.PublicKey)
	if ownKey == nil || otherKey == nil {
		return nil, errors.Join(ownErr, otherErr, errKind)
	}
	return ownKey.ECDH(otherKey)
}
