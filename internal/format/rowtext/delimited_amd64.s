#include "go_asm.h"
#include "textflag.h"

#define E       R8
#define OUT     DI
#define INPUT   SI
#define MARKS   R9
#define COLUMNS R10
#define BITS    R11 // the columns still to write, of the current 64
#define NEXT    R12 // the first column not yet written, counted from those 64
#define THREE   R13

// MARKED loads the marks from position AX on into CX.
#define MARKED \
	SHRXL THREE, AX, CX \
	MOVL  AX, DX \
	ANDL  $7, DX \
	SHRXQ DX, (MARKS)(CX*1), CX

// GAP writes CX bytes of NULLs. A NULL's size need not divide a block's.
#define GAP(again) \
	MOVQ    delimited_nulls(E), R14 \
	XORL    DX, DX \
again: \
	VMOVDQU (R14)(DX*1), Y0 \
	VMOVDQU Y0, (OUT)(DX*1) \
	ADDQ    $32, DX \
	CMPQ    DX, CX \
	JLT     again \
	ADDQ    CX, OUT

// func writeRows(e *delimited, out *byte, limit int, data *byte, cells []udx.Cell, start int, rows []udx.Row) (done, size int)
TEXT ·writeRows(SB), NOSPLIT, $24-104
	MOVQ    e+0(FP), E
	MOVQ    out+8(FP), OUT
	MOVQ    limit+16(FP), AX
	ADDQ    OUT, AX
	MOVQ    AX, last-8(SP)
	MOVQ    data+24(FP), INPUT
	MOVQ    start+56(FP), AX
	MOVQ    AX, first-16(SP)
	MOVQ    delimited_marks(E), MARKS
	MOVL    $3, THREE
	MOVQ    $0, done+88(FP)
	MOVQ    $0, size+96(FP)

nextRow:
	MOVQ   done+88(FP), AX
	CMPQ   AX, rows_len+72(FP)
	JGE    return
	CMPQ   OUT, last-8(SP)
	JHI    return
	IMUL3Q $row__size, AX, AX
	ADDQ   rows_base+64(FP), AX
	MOVQ   row_End(AX), BX
	IMUL3Q $cell__size, first-16(SP), AX
	MOVQ   BX, first-16(SP)
	IMUL3Q $cell__size, BX, BX
	ADDQ   cells_base+32(FP), AX
	ADDQ   cells_base+32(FP), BX
	MOVQ   delimited_columns(E), COLUMNS
	XORL   BITS, BITS
	XORL   NEXT, NEXT
	MOVQ   NEXT, words-24(SP)
	MOVQ   delimited_near(E), R15
	CMPQ   AX, BX
	JEQ    word

	// A column has sixteen bytes.
spread:
	MOVWLZX cell_Field(AX), CX
	MOVQ    cell_Start(AX), DX
	DECQ    CX
	CMPQ    CX, R15
	JCC     far
	BTSQ    CX, BITS

spreadNext:
	ADDL CX, CX
	MOVQ DX, column_start(COLUMNS)(CX*8)
	ADDQ $cell__size, AX
	CMPQ AX, BX
	JCS  spread

word:
	TESTQ BITS, BITS
	JZ    wordEnd

value:
	TZCNTQ  BITS, AX
	SUBQ    AX, NEXT
	IMULQ   delimited_nullSize(E), NEXT
	CMPQ    NEXT, $-const_quickGap
	JLT     longGap
	VMOVDQU (delimited_opener+const_quickGap)(E)(NEXT*1), X0
	VMOVDQU X0, (OUT)
	SUBQ    NEXT, OUT

open:
	LEAQ    1(AX), NEXT
	LEAL    (AX)(AX*1), CX
	MOVL    column_quotes(COLUMNS)(CX*8), R15
	ADDQ    R15, OUT
	MOVL    column_start(COLUMNS)(CX*8), AX
	MOVL    column_end(COLUMNS)(CX*8), BX
	SUBL    AX, BX
	MARKED
	BZHIL   BX, CX, CX
	JNZ     piece
	VMOVDQU (INPUT)(AX*1), X0
	VMOVDQU X0, (OUT)
	CMPL    BX, $16
	JHI     longer

close:
	MOVWLZX delimited_closers(E)(R15*2), AX
	MOVW    AX, (OUT)(BX*1)
	ADDQ    R15, BX
	LEAQ    1(OUT)(BX*1), OUT
	BLSRQ   BITS, BITS
	JNZ     value

wordEnd:
	MOVQ words-24(SP), AX
	INCQ AX
	CMPQ AX, (delimited_present+8)(E)
	JGE  rowEnd
	MOVQ AX, words-24(SP)
	MOVQ delimited_present(E), BX
	MOVQ (BX)(AX*8), BITS
	MOVQ $0, (BX)(AX*8)
	ADDQ $(64*column__size), COLUMNS
	SUBQ $64, NEXT
	JMP  word

rowEnd:
	SHLQ $6, AX
	MOVQ (delimited_columns+8)(E), CX
	LEAQ -64(AX)(NEXT*1), AX
	SUBQ AX, CX
	IMULQ delimited_nullSize(E), CX
	GAP(lastNulls)
	DECQ OUT
	MOVQ (delimited_format+format_end)(E), AX
	MOVQ (delimited_format+format_end+8)(E), BX

ending:
	MOVBLZX (AX), CX
	MOVB    CX, (OUT)
	INCQ    AX
	INCQ    OUT
	DECQ    BX
	JNZ     ending

	MOVQ OUT, AX
	SUBQ out+8(FP), AX
	MOVQ AX, size+96(FP)
	INCQ done+88(FP)
	JMP  nextRow

return:
	VZEROUPPER
	RET

far:
	CMPQ  CX, (delimited_columns+8)(E)
	JCC   return // there is no such column, which the Go loop reports
	MOVQ  delimited_present(E), R14
	MOVL  CX, NEXT // it is zero, and so free, until the cells are spread
	SHRL  $6, NEXT
	LEAQ  (R14)(NEXT*8), R14
	MOVQ  (R14), NEXT
	BTSQ  CX, NEXT
	MOVQ  NEXT, (R14)
	XORL  NEXT, NEXT
	JMP   spreadNext

longGap:
	MOVQ    NEXT, CX
	NEGQ    CX
	GAP(moreNulls)
	MOVBLZX (delimited_format+format_quote)(E), CX
	MOVB    CX, (OUT)
	JMP     open

	// Most values are short, and a wide store costs more where it crosses a cache line.
longer:
	VMOVDQU 16(INPUT)(AX*1), X0
	VMOVDQU X0, 16(OUT)
	CMPL    BX, $32
	JLS     close

	// BX bytes are left from AX on. Each piece is a block, or ends at an escape.
piece:
	CMPQ    OUT, last-8(SP)
	JHI     return
	VMOVDQU (INPUT)(AX*1), Y0
	VMOVDQU Y0, (OUT)
	MARKED
	TZCNTL  CX, CX
	CMPL    CX, BX
	JCC     close
	ADDQ    CX, AX
	ADDQ    CX, OUT
	SUBL    CX, BX
	CMPL    CX, $32
	JEQ     piece
	MOVBLZX (INPUT)(AX*1), CX
	MOVWLZX delimited_pairs(E)(CX*2), CX
	MOVW    CX, (OUT)
	ADDQ    $2, OUT
	INCQ    AX
	DECL    BX
	JMP     piece
