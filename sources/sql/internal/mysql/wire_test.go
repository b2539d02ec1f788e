package mysql

import (
	"bytes"
	"database/sql/driver"
	"io"
	"net"
	"slices"
	"strings"
	"testing"

	"github.com/rowchute/rowchute/internal/testenv/mysqltest"
	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestTheWireAgreesWithTheDriver(t *testing.T) {
	mysqltest.MariaDB.Need(t)
	server := must(mysqltest.MariaDB.Start("--max-allowed-packet=64M"))
	defer server.Stop()
	err := server.Exec(`CREATE TABLE t AS SELECT CAST(r * 255 - 128 AS SIGNED) a, CAST(r * 1.8e19 AS UNSIGNED) b, CAST(r - 0.5 AS DECIMAL(20,18)) c,
		CAST('0001-01-01' + INTERVAL r * 3e11 SECOND AS DATETIME(4)) d, DATE(FROM_DAYS(r * 3e6)) e, CAST(SEC_TO_TIME(r * 6e6 - 3e6) AS TIME(6)) f,
		CAST(SEC_TO_TIME(seq DIV 9) AS TIME) g, IF(seq % 3, REPEAT('é', r * 300), NULL) h, CAST(0 AS DATETIME) i
		FROM (SELECT seq, RAND(seq * seq) r FROM seq_1_to_2000) random;
		ALTER TABLE t MODIFY a TINYINT, ADD j MEDIUMINT DEFAULT -5, ADD k SMALLINT UNSIGNED DEFAULT 65535, ADD l YEAR DEFAULT 1901`)
	if err != nil {
		t.Fatal(err)
	}
	compare(t, server.URL())
	for _, ancient := range []bool{false, true} {
		compare(t, strings.Replace(server.URL(), server.Addr, disguise(t, server.Addr, ancient), 1))
	}
}

// otherDriver is a connection that keeps no socket where the wire looks for it.
type otherDriver struct{ driver.Conn }

func TestAnUnknownDriverIsRefused(t *testing.T) {
	if _, err := borrow(dbms.DriverConn{Conn: new(otherDriver)}); err == nil || !strings.Contains(err.Error(), "go.mod") {
		t.Errorf("got %v", err)
	}
}

// disguise relays one connection, and hides MariaDB's own capabilities so that it
// speaks as MySQL does. An ancient server also marks the end of its fields.
func disguise(t *testing.T, address string, ancient bool) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		client, server := must(listener.Accept()), must(net.Dial("tcp", address))
		defer client.Close()
		defer server.Close()
		greeting := make([]byte, 1024)
		greeting = greeting[:must(server.Read(greeting))]
		afterVersion := greeting[5+bytes.IndexByte(greeting[5:], 0)+1:]
		clear(afterVersion[27:31])
		if ancient {
			afterVersion[19] &^= 1 // CLIENT_DEPRECATE_EOF
		}
		go func() { _, _ = io.Copy(client, io.MultiReader(bytes.NewReader(greeting), server)) }()
		_, _ = io.Copy(server, client) // the test sees any failure
	}()
	return listener.Addr().String()
}

func compare(t *testing.T, location string) {
	c := must(must(prepare(must(dbms.ParseLocation(location))))(t.Context())).(conn)
	defer c.Close()
	for _, query := range []string{
		"SELECT * FROM t",
		"SELECT * FROM t WHERE FALSE",
		"SELECT NULL" + strings.Repeat(", 1, NULL, ''", 100),
		// Rows on either side of the buffer's size, and of a full packet's.
		"SELECT REPEAT('x', 262137 + seq) FROM seq_0_to_2",
		"SELECT REPEAT('x', 16777208 + seq) FROM seq_0_to_2",
	} {
		got, want := must(dbms.Strings(t.Context(), c.wire, query)), must(dbms.Strings(t.Context(), c.DriverConn, query))
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%.50s: got %d rows that differ from the driver's %d", query, len(got), len(want))
		}
	}
	// This fails after its first rows.
	if _, err := dbms.Strings(t.Context(), c, "SELECT 9223372036854775800 + CAST(seq AS SIGNED) FROM seq_1_to_9"); err == nil || !strings.Contains(err.Error(), "out of range") {
		t.Errorf("got %v", err)
	}
}

func FuzzDecodeRow(f *testing.F) {
	f.Add([]byte{typeTime, typeLong, 253}, []byte{0, 0, 1, 1, 1, 0, 0, 0, 1, 'a'})
	f.Fuzz(func(t *testing.T, codes, packet []byte) {
		fields := make([]field, len(codes))
		for i, code := range codes {
			fields[i] = field{code: code, digits: i % 7}
		}
		row := make([][]byte, len(fields))
		if decodeRow(row, nil, fields, packet) && decodeRow(row, nil, fields, packet[:len(packet)-1]) {
			t.Error("a row that was cut short passed")
		}
	})
}
