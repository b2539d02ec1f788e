#include "go_asm.h"
#include "textflag.h"

// func lookUpBMI(tokens *token, count int, marks *uint32, data *byte, cache *tagCache) int
TEXT ·lookUpBMI(SB), NOSPLIT, $0-48
	MOVQ tokens+0(FP), DI
	MOVQ count+8(FP), R8
	MOVQ marks+16(FP), R9
	MOVQ data+24(FP), SI
	MOVQ cache+32(FP), R10
	MOVQ $0x3d3d3d3d3d3d3d3d, R11 // "=" in each byte
	MOVQ $-0x0101010101010101, R12
	MOVQ $0x8080808080808080, R13
	MOVQ $const_cacheMultiplier, R14
	XORL CX, CX
	MOVL (R9), DX

tag:
	// cacheKey
	MOVQ    (SI)(DX*1), AX
	MOVQ    AX, BX
	XORQ    R11, BX
	LEAQ    (BX)(R12*1), R15
	ANDNQ   R15, BX, BX
	ANDQ    R13, BX
	BLSMSKQ BX, BX
	ANDQ    BX, AX

	// cachePlace, doubled, as a slot has sixteen bytes
	MOVQ  AX, BX
	IMULQ R14, BX
	SHRQ  $(64-const_cacheBits), BX
	ADDL  BX, BX
	CMPQ  AX, cacheSlot_key(R10)(BX*8)
	JNE   return

	// A slot's tag and length, with the mark added, are a token's tag and start.
	SHLQ $32, DX
	ADDQ cacheSlot_tag(R10)(BX*8), DX
	MOVQ DX, token_tag(DI)
	MOVL 4(R9)(CX*4), DX
	MOVL DX, token_end(DI)
	ADDQ $token__size, DI
	INCQ CX
	CMPQ CX, R8
	JLT  tag

return:
	MOVQ CX, ret+40(FP)
	RET
