include "common.thrift"

typedef list<Line> Lines

struct Line {
  1: required string sku
  2: optional common.Cents price
}

union Payment {
  1: string card
  2: bool cash
}

struct Tree {
  1: i32 size
  2: optional list<Tree> branches
}

// Apache Thrift numbers these fields -1 and -2.
struct Legacy {
  string first
  i32 second
}

struct Order {
  1: required i64 id
  2: optional string note
  3: bool rush
  4: i8 grade
  5: double weight
  6: binary token
  7: common.Status status
  8: optional common.Address address
  9: Lines lines
  10: set<i32> codes
  11: map<string, list<bool>> flags
  12: Payment payment
  13: list<list<i16>> grid
  14: optional i32 tries = common.TRIES
  15: optional common.Status stage = common.Status.PAID
  16: optional Tree tree
  17: Legacy legacy
  300: bool late
}

// OldOrder is what a reader with an earlier IDL knows of Order.
struct OldOrder {
  300: bool late
  1: required i64 id
}
