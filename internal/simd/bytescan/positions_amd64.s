#include "textflag.h"

// LOWEST stores the position of the lowest bit of AX, and clears that bit.
#define LOWEST(offset) \
	TZCNTQ AX, BX \
	ADDL   DX, BX \
	BLSRQ  AX, AX \
	MOVL   BX, offset(R8)

// func listBMI(dst *uint32, words *uint64, count int, base uint32) int
//
// It stores twelve positions at a time, whether there are that many or not, as
// a branch for each would be mispredicted once in every word.
TEXT ·listBMI(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ words+8(FP), SI
	MOVQ count+16(FP), CX
	MOVL base+24(FP), DX

word:
	MOVQ    (SI), AX
	MOVQ    DI, R8
	POPCNTQ AX, R9
	LEAQ    (DI)(R9*4), DI

twelve:
	LOWEST(0)
	LOWEST(4)
	LOWEST(8)
	LOWEST(12)
	LOWEST(16)
	LOWEST(20)
	LOWEST(24)
	LOWEST(28)
	LOWEST(32)
	LOWEST(36)
	LOWEST(40)
	LOWEST(44)
	ADDQ  $48, R8
	TESTQ AX, AX
	JNZ   twelve

	ADDL $64, DX
	ADDQ $8, SI
	DECQ CX
	JNZ  word

	SUBQ dst+0(FP), DI
	SHRQ $2, DI
	MOVQ DI, ret+32(FP)
	RET

// The 32 bytes at tail+n keep the last n of 32.
DATA  tail<>+32(SB)/8, $-1
DATA  tail<>+40(SB)/8, $-1
DATA  tail<>+48(SB)/8, $-1
DATA  tail<>+56(SB)/8, $-1
GLOBL tail<>(SB), RODATA|NOPTR, $64

// func sumAVX2(data []byte) byte
TEXT ·sumAVX2(SB), NOSPLIT, $0-25
	MOVQ    data_base+0(FP), SI
	MOVQ    data_len+8(FP), CX
	VMOVDQU -32(SI)(CX*1), Y0
	MOVQ    CX, AX
	ANDQ    $31, AX
	LEAQ    tail<>(SB), BX
	VPAND   (BX)(AX*1), Y0, Y0
	SHRQ    $5, CX

block:
	VPADDB (SI), Y0, Y0
	ADDQ   $32, SI
	DECQ   CX
	JNZ    block

	VEXTRACTI128 $1, Y0, X1
	VPADDB       X1, X0, X0
	VPXOR        X1, X1, X1
	VPSADBW      X1, X0, X0
	VPSRLDQ      $8, X0, X1
	VPADDB       X1, X0, X0
	VMOVD        X0, AX
	VZEROUPPER
	MOVB         AX, ret+24(FP)
	RET
