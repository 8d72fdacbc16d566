// Package subtle does the arithmetic of crypto.subtle. A secret key is its
// bytes, a public key is SPKI and a private key is PKCS #8.
package subtle

import (
	"bytes"
	"crypto"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	_ "crypto/sha1" // each of these registers its hash
	_ "crypto/sha256"
	_ "crypto/sha512"
	"errors"
	"fmt"
	"slices"

	"github.com/dop251/goja"

	"github.com/pikit-dev/pikit/runtime/internal/js/engine"
)

// Module is "native:web/subtle". JavaScript has checked each algorithm's name.
func Module(e engine.Host) any {
	result := func(data []byte, err error) goja.ArrayBuffer {
		e.Check(err)
		return e.Runtime().NewArrayBuffer(data)
	}
	return map[string]any{
		"digest": func(hash string, data []byte) goja.ArrayBuffer { return result(digest(hashOf(hash), data), nil) },
		"hmac": func(hash string, key, data []byte) goja.ArrayBuffer {
			mac := hmac.New(hashOf(hash).New, key)
			mac.Write(data)
			return result(mac.Sum(nil), nil)
		},
		"equal": hmac.Equal,
		"pbkdf2": func(hash string, key, salt []byte, iterations, size int) goja.ArrayBuffer {
			return result(pbkdf2.Key(hashOf(hash).New, string(key), salt, iterations, size))
		},
		"hkdf": func(hash string, key, salt, info []byte, size int) goja.ArrayBuffer {
			return result(hkdf.Key(hashOf(hash).New, key, salt, string(info), size))
		},
		"aes": func(mode string, encrypt bool, key, iv, data, extra []byte, tagSize int) goja.ArrayBuffer {
			return result(runAES(mode, encrypt, key, iv, data, extra, tagSize))
		},
		"generate": func(kind string, bits int) goja.ArrayBuffer { return result(generate(kind, bits)) },
		"publicOf": func(private []byte) goja.ArrayBuffer { return result(publicOf(private)) },
		"toJWK": func(der []byte, private bool) goja.Value {
			fields, err := toJWK(der, private)
			e.Check(err)
			return e.ToJS(fields)
		},
		"fromJWK": func(fields map[string]string) goja.ArrayBuffer { return result(fromJWK(fields)) },
		"sign": func(hash string, saltSize int, private, data []byte) goja.ArrayBuffer {
			return result(sign(hashOf(hash), saltSize, private, data))
		},
		"verify": func(hash string, saltSize int, public, data, signature []byte) bool {
			return verify(hashOf(hash), saltSize, public, data, signature)
		},
		"oaep": func(hash string, encrypt bool, key, data, label []byte) goja.ArrayBuffer {
			return result(oaep(hashOf(hash), encrypt, key, data, label))
		},
		"agree": func(private, public []byte) goja.ArrayBuffer { return result(agree(private, public)) },
	}
}

func hashOf(name string) crypto.Hash {
	return map[string]crypto.Hash{
		"SHA-1": crypto.SHA1, "SHA-256": crypto.SHA256, "SHA-384": crypto.SHA384, "SHA-512": crypto.SHA512,
	}[name]
}

// digest gives data itself for no hash.
func digest(hash crypto.Hash, data []byte) []byte {
	if hash == 0 {
		return data
	}
	sum := hash.New()
	sum.Write(data)
	return sum.Sum(nil)
}

var errDecrypt = errors.New("the data cannot be decrypted with this key")

func runAES(mode string, encrypt bool, key, iv, data, extra []byte, tagSize int) ([]byte, error) {
	block, err := aes.NewCipher(key)
	switch {
	case err != nil:
		return nil, err
	case mode == "AES-GCM":
		return runGCM(block, encrypt, iv, data, extra, tagSize)
	case len(iv) != aes.BlockSize:
		return nil, fmt.Errorf("%s needs an iv or counter of %d bytes", mode, aes.BlockSize)
	case mode == "AES-CTR":
		output := slices.Clone(data)
		cipher.NewCTR(block, iv).XORKeyStream(output, output)
		return output, nil
	case encrypt:
		output := slices.Concat(data, padding(aes.BlockSize-len(data)%aes.BlockSize))
		cipher.NewCBCEncrypter(block, iv).CryptBlocks(output, output)
		return output, nil
	case len(data) == 0 || len(data)%aes.BlockSize != 0:
		return nil, errDecrypt
	}
	output := slices.Clone(data)
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(output, output)
	size := int(output[len(output)-1])
	if size == 0 || size > aes.BlockSize || !hmac.Equal(output[len(output)-size:], padding(size)) {
		return nil, errDecrypt
	}
	return output[:len(output)-size], nil
}

func padding(size int) []byte { return bytes.Repeat([]byte{byte(size)}, size) }

func runGCM(block cipher.Block, encrypt bool, iv, data, extra []byte, tagSize int) ([]byte, error) {
	gcm, err := cipher.NewGCMWithNonceSize(block, len(iv))
	if err == nil && tagSize != gcm.Overhead() {
		gcm, err = cipher.NewGCMWithTagSize(block, tagSize)
	}
	switch {
	case err != nil:
		return nil, err
	case gcm.NonceSize() != len(iv):
		return nil, fmt.Errorf("a shortened tag needs an iv of %d bytes", gcm.NonceSize())
	case encrypt:
		return gcm.Seal(nil, iv, data, extra), nil
	}
	return gcm.Open([]byte{}, iv, data, extra)
}
