// Employees stores a few employees in HBase or DynamoDB, and prints what each
// department costs.
//
//	go run ./examples/employees hbase://localhost:8080/example_employees
//	go run ./examples/employees dynamodb://example_employees
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"slices"

	"github.com/rowchute/rowchute/table"
)

// Employee is a row of the table.
type Employee struct {
	ID         int64  `rowchute:"id,key"`
	Title      string `rowchute:"title"`
	Department string `rowchute:"department,hbase=ext:dpt"`
	Salary     int64  `rowchute:"salary"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: employees hbase://HOST:PORT/TABLE | dynamodb://TABLE")
	}
	if err := run(context.Background(), os.Args[1], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, location string, out io.Writer) error {
	employees, err := table.Open[Employee](ctx, location)
	if err != nil {
		return err
	}
	defer employees.Close()

	err = employees.Put(ctx,
		Employee{1, "Engineer", "Research", 90000},
		Employee{2, "Technician", "Research", 60000},
		Employee{3, "Account manager", "Sales", 70000})
	if err != nil {
		return err
	}

	departments := table.PartitionBy(employees.Stream(), func(e Employee) string { return e.Department })
	costs, err := table.SumEach(ctx, table.MapEach(departments, func(e Employee) int64 { return e.Salary }))
	if err != nil {
		return err
	}
	for _, department := range slices.Sorted(maps.Keys(costs)) {
		fmt.Fprintln(out, department, costs[department])
	}
	return nil
}
