#include "go_asm.h"
#include "textflag.h"

#define J      R8
#define CELL   SI
#define LAST   R9
#define OUT    DI
#define TABLE  R10 // of nodes or of lists, eight bytes for each field
#define FIELDS R11

// CELLS turns a size in bytes into a number of cells.
#define CELLS(size) \
	IMULQ reciprocal<>(SB), size \
	SHRQ  $35, size

DATA  reciprocal<>(SB)/8, $(((1<<35)+cell__size-1)/cell__size)
GLOBL reciprocal<>(SB), RODATA|NOPTR, $8

#define ENTER(table) \
	IMUL3Q $cell__size, LAST, LAST \
	ADDQ   CELL, LAST \
	IMUL3Q $cell__size, (joiner_flat+8)(J), OUT \
	ADDQ   joiner_flat(J), OUT \
	MOVQ   table(J), TABLE \
	MOVQ   (table+8)(J), FIELDS \
	CMPQ   CELL, LAST \
	JCC    return

// FIELD loads a cell's field and flags into AX, and its field into BX. It stops at
// an unknown field, which the caller reports.
#define FIELD \
	MOVL    cell_Field(CELL), AX \
	MOVWLZX AX, BX \
	CMPQ    BX, FIELDS \
	JCC     return

#define PUT \
	MOVQ cell_Start(CELL), DX \
	MOVL AX, cell_Field(OUT) \
	MOVQ DX, cell_Start(OUT) \
	ADDQ $cell__size, OUT

#define NEXT \
	ADDQ $cell__size, CELL \
	CMPQ CELL, LAST \
	JCS  place

#define LEAVE \
	SUBQ joiner_flat(J), OUT \
	CELLS(OUT) \
	MOVQ OUT, (joiner_flat+8)(J) \
	CELLS(CELL)

// func placePlain(j *joiner, cells []udx.Cell) (used int)
TEXT ·placePlain(SB), NOSPLIT, $0-40
	MOVQ j+0(FP), J
	MOVQ cells_base+8(FP), CELL
	MOVQ cells_len+16(FP), LAST
	MOVL joiner_record(J), R12
	ENTER(joiner_nodes)

place:
	FIELD
	CMPL  node_seen(TABLE)(BX*8), R12
	JCC   return
	MOVL  R12, node_seen(TABLE)(BX*8)
	XORL  BX, AX
	TESTL $const_nullFlag, AX
	JNZ   next
	ORW   node_out(TABLE)(BX*8), AX
	JZ    next
	PUT

next:
	NEXT

return:
	SUBQ cells_base+8(FP), CELL
	LEAVE
	MOVQ CELL, used+32(FP)
	RET

#define LIST R13

// func placeListed(j *joiner, data []byte, cells []udx.Cell) (used int, slots uint32)
TEXT ·placeListed(SB), NOSPLIT, $0-68
	MOVQ j+0(FP), J
	MOVQ data_base+8(FP), R12
	MOVQ cells_base+32(FP), CELL
	MOVQ cells_len+40(FP), LAST
	MOVQ joiner_delimiters(J), R14
	MOVL $0, slots+64(FP)
	ENTER(joiner_lists)

place:
	FIELD
	MOVQ (TABLE)(BX*8), LIST
	CMPB list_listed(LIST), $0
	JEQ  return
	MOVQ list_parent(LIST), CX
	MOVL list_slot(CX), CX
	MOVL list_parentSlot(LIST), BX
	MOVL CX, list_parentSlot(LIST)
	CMPL BX, CX
	JEQ  again
	TESTL BX, BX
	JZ   open

count:
	ADDL  list_extra(LIST), CX
	MOVL  CX, list_slot(LIST)
	SHRL  $16, AX
	ORW   list_unwanted(LIST), AX
	TESTL $(const_nullFlag>>16), AX
	JNZ   next
	MOVL  list_filled(LIST), AX
	MOVL  CX, list_filled(LIST)
	SUBL  AX, CX
	MOVL  cell_Start(CELL), DX
	MOVL  cell_End(CELL), BX
	SUBL  DX, BX
	MOVL  list_end(LIST), AX
	CMPL  CX, $const_quickSlots
	JHI   slow
	CMPL  AX, list_room(LIST)
	JCC   slow
	MOVQ  list_text(LIST), R15
	MOVQ  R14, (R15)(AX*1)
	ADDL  CX, AX
	MOVOU (R12)(DX*1), X0
	MOVOU X0, (R15)(AX*1)
	CMPL  BX, $16
	JHI   longer

moved:
	ADDL BX, AX
	MOVL AX, list_end(LIST)

next:
	NEXT

return:
	SUBQ cells_base+32(FP), CELL
	LEAVE
	MOVQ CELL, used+56(FP)
	RET

again:
	INCL list_extra(LIST)
	JMP  count

open:
	ORL $(const_opening<<16), AX
	PUT
	JMP count

longer:
	MOVOU 16(R12)(DX*1), X0
	MOVOU X0, 16(R15)(AX*1)
	CMPL  BX, $32
	JLS   moved

slow:
	MOVL CX, slots+64(FP)
	JMP  return
