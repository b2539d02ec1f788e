#include "go_asm.h"
#include "textflag.h"

#define CELL     DI
#define LAST     R8
#define INPUT    SI
#define TALLIES  R9
#define FIELDS   R10
#define KNOWN    R11
#define LOWEST   Y2 // the lowest digit at each place, as patterns.place counts them
#define DIGITS   Y3 // and how many follow it

// PAIR checks a pair of the pattern at CX against the value at DX.
#define PAIR(i) \
	MOVWLZX (pattern_pairs+i*pair__size+pair_at)(CX), AX \
	MOVWLZX (DX)(AX*1), AX \
	ROLW    $8, AX \
	SUBW    (pattern_pairs+i*pair__size+pair_low)(CX), AX \
	CMPW    AX, (pattern_pairs+i*pair__size+pair_span)(CX) \
	JHI     return

// func skipAVX2(cells []udx.Cell, data []byte, tallies []tally, known *patterns) int
TEXT ·skipAVX2(SB), NOSPLIT, $0-88
	MOVQ         cells_base+0(FP), CELL
	MOVQ         cells_len+8(FP), LAST
	IMUL3Q       $cell__size, LAST, LAST
	ADDQ         CELL, LAST
	MOVQ         data_base+24(FP), INPUT
	MOVQ         tallies_base+48(FP), TALLIES
	MOVQ         tallies_len+56(FP), FIELDS
	MOVQ         known+72(FP), KNOWN
	MOVQ         $const_patternMultiplier, R12
	MOVL         $0x0101, AX
	VMOVD        AX, X0
	MOVL         $0x0930, AX
	VMOVD        AX, X1
	VPBROADCASTB X1, LOWEST
	VPSRLW       $8, X1, X1
	VPBROADCASTB X1, DIGITS
	VPADDB       Y0, LOWEST, LOWEST
	VPSUBB       Y0, DIGITS, DIGITS
	VPXOR        Y4, Y4, Y4
	SUBQ         $cell__size, CELL

next:
	ADDQ    $cell__size, CELL
	CMPQ    CELL, LAST
	JCC     return
	MOVL    cell_Field(CELL), AX
	TESTL   $const_nullFlag, AX
	JNZ     next
	MOVWLZX AX, CX
	CMPQ    CX, FIELDS
	JCC     return // there is no such field, which the caller reports
	ADDL    CX, CX // a tally has sixteen bytes
	INCQ    tally_values(TALLIES)(CX*8)
	MOVL    cell_Start(CELL), DX
	MOVL    cell_End(CELL), BX
	SUBL    DX, BX
	JZ      return
	CMPL    BX, tally_longest(TALLIES)(CX*8)
	JHI     match
	SHRL    $16, AX
	TESTW   AX, tally_flags(TALLIES)(CX*8)
	JZ      next
	JMP     return

match:
	CMPL      BX, $32
	JHI       return
	VMOVDQU   (INPUT)(DX*1), Y0
	VPSUBB    LOWEST, Y0, Y1
	VPSUBUSB  DIGITS, Y1, Y1
	VPCMPEQB  Y4, Y1, Y1
	VPMOVMSKB Y1, CX
	BZHIL     BX, CX, CX
	SHLL      $const_keySizeShift, BX
	ORL       BX, AX
	SHLQ      $32, CX
	ORQ       AX, CX
	IMULQ     R12, CX
	SHRQ      $(64-const_patternBits), CX
	IMUL3Q    $pattern__size, CX, CX
	ADDQ      KNOWN, CX
	CMPL      AX, pattern_key(CX)
	JNE       return
	VPSUBB    pattern_low(CX), Y0, Y0
	VPSUBUSB  pattern_span(CX), Y0, Y0
	VPTEST    Y0, Y0
	JNZ       return
	CMPB      pattern_paired(CX), $0
	JEQ       next
	ADDQ      INPUT, DX
	PAIR(0)
	PAIR(1)
	PAIR(2)
	JMP       next

return:
	SUBQ cells_base+0(FP), CELL
	MOVQ CELL, AX
	XORL DX, DX
	MOVL $cell__size, CX
	DIVQ CX
	MOVQ AX, ret+80(FP)
	VZEROUPPER
	RET
