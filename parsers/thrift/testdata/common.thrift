enum Status { OPEN = 1, PAID, LOST = 40 }
typedef i64 Cents
const i32 TRIES = 3

struct Address {
  1: string city
  2: optional i16 floor
}
