#include "go_asm.h"
#include "textflag.h"

#define OUT     DI
#define INPUT   SI
#define MARK    R8  // the one before the next field, whose position is in DX
#define LAST    R9
#define CACHE   R10
#define SLOTS   R11
#define EQUALS  R12 // "=" in each byte
#define ONES    R13 // minus one in each byte
#define TOPS    R14

DATA  multiplier<>(SB)/8, $const_cacheMultiplier
GLOBL multiplier<>(SB), RODATA|NOPTR, $8

#define ENTER \
	MOVQ   w+0(FP), R15 \
	MOVQ   walk_data(R15), INPUT \
	MOVQ   walk_cache(R15), CACHE \
	MOVQ   walk_marks(R15), MARK \
	MOVQ   (walk_marks+8)(R15), AX \
	LEAQ   -4(MARK)(AX*4), LAST \
	IMUL3Q $cell__size, (walk_cells+8)(R15), OUT \
	ADDQ   walk_cells(R15), OUT \
	MOVQ   slots_base+8(FP), SLOTS \
	MOVQ   $0x3d3d3d3d3d3d3d3d, EQUALS \
	MOVQ   $-0x0101010101010101, ONES \
	MOVQ   $0x8080808080808080, TOPS \
	MOVL   (MARK), DX \
	CMPQ   MARK, LAST \
	JCC    return

// FIND is tagCache.find. It leaves twice the place in the cache in BX, and the tag in
// CX, which has a slot.
#define FIND \
	MOVQ    (INPUT)(DX*1), AX \
	MOVQ    AX, BX \
	XORQ    EQUALS, BX \
	LEAQ    (BX)(ONES*1), CX \
	ANDNQ   CX, BX, BX \
	ANDQ    TOPS, BX \
	BLSMSKQ BX, BX \
	ANDQ    BX, AX \
	MOVQ    AX, BX \
	IMULQ   multiplier<>(SB), BX \
	SHRQ    $(64-const_cacheBits), BX \
	ADDL    BX, BX \
	CMPQ    AX, cacheSlot_key(CACHE)(BX*8) \
	JNE     return \
	MOVL    cacheSlot_tag(CACHE)(BX*8), CX \
	CMPQ    CX, slots_len+16(FP) \
	JCC     return

// ADD is walk.add, for the slot at twice CX, and goes on to the next field.
#define ADD \
	MOVWLZX slot_field(SLOTS)(CX*8), AX \
	MOVL    AX, cell_Field(OUT) \
	ADDL    cacheSlot_length(CACHE)(BX*8), DX \
	MOVL    DX, cell_Start(OUT) \
	ADDQ    $4, MARK \
	MOVL    (MARK), DX \
	MOVL    DX, cell_End(OUT) \
	ADDQ    $cell__size, OUT \
	CMPQ    MARK, LAST \
	JCS     field

// LEAVE moves the walk on. Its marks stay in one array, so need no write barrier.
#define LEAVE \
	MOVQ  MARK, AX \
	SUBQ  walk_marks(R15), AX \
	SHRQ  $2, AX \
	MOVQ  MARK, walk_marks(R15) \
	SUBQ  AX, (walk_marks+8)(R15) \
	SUBQ  AX, (walk_marks+16)(R15) \
	SUBQ  walk_cells(R15), OUT \
	MOVQ  $(((1<<35)+cell__size-1)/cell__size), AX \
	IMULQ AX, OUT \
	SHRQ  $35, OUT \
	MOVQ  OUT, (walk_cells+8)(R15) \
	RET

// func placePlainBMI(w *walk, slots []slot)
TEXT ·placePlainBMI(SB), NOSPLIT, $0-32
	ENTER
	MOVQ walk_message(R15), R15

field:
	FIND
	ADDL CX, CX // a slot has sixteen bytes
	CMPB slot_role(SLOTS)(CX*8), $const_plain
	JNE  return
	CMPQ R15, slot_seen(SLOTS)(CX*8)
	JEQ  return
	MOVQ R15, slot_seen(SLOTS)(CX*8)
	ADD

return:
	MOVQ w+0(FP), R15
	LEAVE

// func placeMembersBMI(w *walk, slots []slot)
TEXT ·placeMembersBMI(SB), NOSPLIT, $0-32
	ENTER

field:
	FIND
	CMPL CX, walk_leader(R15)
	LEAL (CX)(CX*1), CX
	JEQ  leader

member:
	CMPB slot_member(SLOTS)(CX*8), $0
	JEQ  return
	MOVQ walk_entries(R15), AX
	CMPQ AX, slot_seen(SLOTS)(CX*8)
	JEQ  return

place:
	MOVQ AX, slot_seen(SLOTS)(CX*8)
	ADD

return:
	LEAVE

leader:
	CMPQ    walk_left(R15), $0
	JLE     member
	CMPB    slot_member(SLOTS)(CX*8), $0
	JEQ     return
	MOVWLZX walk_entry(R15), AX
	ORL     $const_nullFlag, AX
	MOVL    AX, cell_Field(OUT)
	MOVQ    $0, cell_Start(OUT)
	ADDQ    $cell__size, OUT
	DECQ    walk_left(R15)
	INCQ    walk_entries(R15)
	MOVQ    walk_entries(R15), AX
	JMP     place
