package schema

import (
	"math"
	"math/big"
	"strconv"
)

// pi checks a tool's arguments by JSON Schema, but TypeBox, which extensions call themselves, measures
// strings and numbers in its own way. This file has both ways, and a test holds each to its original.

// isMultiple divides the numbers as they are written, so that 0.3 is a multiple of 0.1 and 0.1+0.2 is not.
func isMultiple(number, step float64) bool {
	if math.Mod(number/step, 1) == 0 { // which any number is that is too large to have a fraction
		return true
	}
	dividend, isFinite := new(big.Rat).SetString(strconv.FormatFloat(number, 'g', -1, 64))
	divisor, _ := new(big.Rat).SetString(strconv.FormatFloat(step, 'g', -1, 64))
	return isFinite && dividend.Quo(dividend, divisor).IsInt()
}

// TypeBoxLength counts characters as TypeBox does. Accents and variation selectors belong to the character
// before them, a joiner ties two together, and two regional indicators are one flag. A skin tone counts by itself.
func TypeBoxLength(text string) (length int) {
	const joiner = 0x200D
	var afterJoiner, inFlag, closed bool
	for i, r := range text {
		isRegional := r >= 0x1F1E6 && r <= 0x1F1FF
		switch {
		case i > 0 && afterJoiner:
			afterJoiner = false
		case i > 0 && !closed && isModifier(r):
		case i > 0 && !closed && r == joiner && i+len("\u200d") < len(text):
			afterJoiner = true
		case inFlag && isRegional:
			inFlag, closed = false, true
		default:
			length, inFlag, closed = length+1, isRegional, false
		}
	}
	return length
}

func isModifier(r rune) bool {
	return r >= 0x0300 && r <= 0x036F || r >= 0x1AB0 && r <= 0x1AFF || r >= 0x1DC0 && r <= 0x1DFF ||
		r >= 0xFE00 && r <= 0xFE0F || r >= 0xFE20 && r <= 0xFE2F
}

// IsTypeBoxMultiple allows for rounding, so that 0.1+0.2 is a multiple of 0.1.
func IsTypeBoxMultiple(number, step float64) bool {
	if math.Mod(number, 1) == 0 && math.Mod(1/step, 1) == 0 {
		return true
	}
	remainder := math.Abs(math.Mod(number, step))
	return min(remainder, math.Abs(step)-remainder) < 1e-10
}
