#include "textflag.h"

// OUTSIDERS sets a bit in out for each of 32 bytes that is not in the set.
#define OUTSIDERS(offset, out) \
	VMOVDQU   offset(SI), Y4 \
	VPSRLW    $4, Y4, Y5     \
	VPAND     Y2, Y4, Y4     \
	VPAND     Y2, Y5, Y5     \
	VPSHUFB   Y4, Y0, Y4     \
	VPSHUFB   Y5, Y1, Y5     \
	VPAND     Y4, Y5, Y4     \
	VPCMPEQB  Y3, Y4, Y4     \
	VPMOVMSKB Y4, out

// func markAVX2(set *Set, dst *uint64, data *byte, words int)
TEXT ·markAVX2(SB), NOSPLIT, $0-32
	MOVQ           set+0(FP), AX
	MOVQ           dst+8(FP), DI
	MOVQ           data+16(FP), SI
	MOVQ           words+24(FP), CX
	VBROADCASTI128 (AX), Y0
	VBROADCASTI128 16(AX), Y1
	MOVL           $0x0f, AX
	VMOVD          AX, X2
	VPBROADCASTB   X2, Y2
	VPXOR          Y3, Y3, Y3

word:
	OUTSIDERS(0, AX)
	OUTSIDERS(32, BX)
	SHLQ $32, BX
	ORQ  BX, AX
	NOTQ AX
	MOVQ AX, (DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  word

	VZEROUPPER
	RET

// EQUALS sets a bit in out for each of 32 bytes that is its low nibble's entry in Y0.
#define EQUALS(offset, out) \
	VMOVDQU   offset(SI), Y1 \
	VPSHUFB   Y1, Y0, Y2     \
	VPCMPEQB  Y1, Y2, Y2     \
	VPMOVMSKB Y2, out

// func markSparseAVX2(only *[16]byte, flip uint64, dst *uint64, data *byte, words int)
TEXT ·markSparseAVX2(SB), NOSPLIT, $0-40
	MOVQ           only+0(FP), AX
	MOVQ           flip+8(FP), DX
	MOVQ           dst+16(FP), DI
	MOVQ           data+24(FP), SI
	MOVQ           words+32(FP), CX
	VBROADCASTI128 (AX), Y0

word:
	EQUALS(0, AX)
	EQUALS(32, BX)
	SHLQ $32, BX
	ORQ  BX, AX
	XORQ DX, AX
	MOVQ AX, (DI)
	ADDQ $64, SI
	ADDQ $8, DI
	DECQ CX
	JNZ  word

	VZEROUPPER
	RET
