#include "textflag.h"

// MEMBERS turns each of 16 bytes into its bit's weight if it is in the set, and else zero.
#define MEMBERS(v) \
	VUSHR  $4, v.B16, V8.B16        \
	VAND   V2.B16, v.B16, v.B16     \
	VTBL   v.B16, [V0.B16], v.B16   \
	VTBL   V8.B16, [V1.B16], V8.B16 \
	VCMTST V8.B16, v.B16, v.B16     \
	VAND   V3.B16, v.B16, v.B16

// func markNEON(set *Set, dst *uint64, data *byte, words int)
TEXT ·markNEON(SB), NOSPLIT, $0-32
	MOVD  set+0(FP), R0
	MOVD  dst+8(FP), R1
	MOVD  data+16(FP), R2
	MOVD  words+24(FP), R3
	VLD1  (R0), [V0.B16, V1.B16]
	VMOVI $0x0f, V2.B16
	MOVD  $0x8040201008040201, R4
	VDUP  R4, V3.D2

word:
	VLD1.P 64(R2), [V4.B16, V5.B16, V6.B16, V7.B16]
	MEMBERS(V4)
	MEMBERS(V5)
	MEMBERS(V6)
	MEMBERS(V7)

	// Three rounds of pairwise sums gather each eight weights into a byte.
	VADDP  V5.B16, V4.B16, V4.B16
	VADDP  V7.B16, V6.B16, V6.B16
	VADDP  V6.B16, V4.B16, V4.B16
	VADDP  V4.B16, V4.B16, V4.B16
	VMOV   V4.D[0], R4
	MOVD.P R4, 8(R1)
	SUBS   $1, R3
	BNE    word
	RET
