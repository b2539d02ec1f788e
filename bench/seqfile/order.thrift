enum Status { OPEN, PAID, SHIPPED, LOST }

struct Customer {
  1: string name
  2: string city
}

struct Line {
  1: string sku
  2: i32 quantity
}

struct Order {
  1: required i64 id
  2: i64 placed
  3: Status status
  4: bool rush
  5: double total
  6: Customer customer
  7: list<Line> lines
  8: optional string note
}
