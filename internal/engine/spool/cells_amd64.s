#include "go_asm.h"
#include "textflag.h"

// Both loops count from minus the number of words up to zero.
#define WORDS R8 // just past the last
#define INDEX R9
#define CELL  R10

// func packShort(words []uint32, values []byte, cells []udx.Cell, data []byte) (used, size int)
TEXT ·packShort(SB), NOSPLIT, $0-112
	MOVQ words_base+0(FP), WORDS
	MOVQ values_base+24(FP), DI
	MOVQ values_len+32(FP), R11
	LEAQ -(const_shortSize+const_blockSize)(DI)(R11*1), R11
	MOVQ cells_base+48(FP), CELL
	MOVQ cells_len+56(FP), INDEX
	MOVQ data_base+72(FP), SI
	LEAQ (WORDS)(INDEX*4), WORDS
	NEGQ INDEX
	JZ   return

pack:
	CMPQ  DI, R11
	JGT   return
	MOVL  cell_Start(CELL), AX
	MOVL  cell_End(CELL), BX
	MOVOU (SI)(AX*1), X0
	MOVOU X0, (DI)
	SUBL  AX, BX
	CMPL  BX, $16
	JHI   longer

moved:
	ADDQ BX, DI
	SHLL $const_sizeShift, BX
	ORL  cell_Field(CELL), BX
	MOVL BX, (WORDS)(INDEX*4)
	ADDQ $cell__size, CELL
	INCQ INDEX
	JNZ  pack

return:
	ADDQ cells_len+56(FP), INDEX
	MOVQ INDEX, used+96(FP)
	SUBQ values_base+24(FP), DI
	MOVQ DI, size+104(FP)
	RET

longer:
	CMPL BX, $const_shortSize
	JHI  return
	ADDQ SI, AX
	MOVL $16, CX

block:
	MOVOU (AX)(CX*1), X0
	MOVOU 16(AX)(CX*1), X1
	MOVOU X0, (DI)(CX*1)
	MOVOU X1, 16(DI)(CX*1)
	ADDL  $32, CX
	CMPL  CX, BX
	JCS   block
	JMP   moved

// func unpackCells(cells []udx.Cell, words, sizes []uint32, route []udx.FieldID) (long int, dropped bool)
TEXT ·unpackCells(SB), NOSPLIT, $0-105
	MOVQ cells_base+0(FP), CELL
	MOVQ words_base+24(FP), WORDS
	MOVQ words_len+32(FP), INDEX
	MOVQ sizes_base+48(FP), SI
	MOVQ route_base+72(FP), DI
	MOVQ route_len+80(FP), R11
	MOVB $0, dropped+104(FP)
	XORL DX, DX // where the value starts
	XORL R12, R12
	LEAQ (WORDS)(INDEX*4), WORDS
	NEGQ INDEX
	JZ   return

unpack:
	MOVL    (WORDS)(INDEX*4), AX
	MOVWLZX AX, BX
	CMPQ    BX, R11
	JCC     drop
	MOVWLZX (DI)(BX*2), BX
	TESTL   BX, BX
	JZ      drop

routed:
	MOVL AX, CX
	ANDL $((1<<const_sizeShift)-(1<<const_flagsShift)), AX
	ORL  BX, AX
	MOVL AX, cell_Field(CELL)
	MOVL DX, cell_Start(CELL)
	SHRL $const_sizeShift, CX
	CMPL CX, $const_longSize
	JEQ  long

sized:
	ADDL CX, DX
	MOVL DX, cell_End(CELL)
	ADDQ $cell__size, CELL
	INCQ INDEX
	JNZ  unpack

return:
	MOVQ R12, long+96(FP)
	RET

drop:
	XORL BX, BX
	MOVB $1, dropped+104(FP)
	JMP  routed

long:
	MOVL (SI)(R12*4), CX
	INCQ R12
	JMP  sized
