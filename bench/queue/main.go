// The queue suite drains a persistent ActiveMQ queue into PostgreSQL, beside JMS
// consumers that write to the same table. With -soak it instead watches rowchute
// serve under a steady load.
package main

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rowchute/rowchute/bench/harness"
	"github.com/rowchute/rowchute/internal/testenv/amqtest"
	"github.com/rowchute/rowchute/internal/testenv/pgtest"
)

// order is a message of about 300 bytes, in which {n} is its number.
var order = `{"id": {n}, "account": "ACC-{n}", "price": 101.25, "placed": "2024-01-31T09:30:00Z", "note": "` + strings.Repeat("lorem ipsum ", 17) + `"}`

type servers struct {
	broker   *amqtest.Broker
	database string
	conn     *pgx.Conn
}

func main() {
	count := flag.Int("messages", 30_000, "the messages in the queue")
	rounds := flag.Int("rounds", 3, "the runs of each contender")
	soakFor := flag.Duration("soak", 0, "watch memory and goroutines for this long, such as 10m")
	rate := flag.Int("rate", 2000, "the messages a second of -soak")
	flag.Parse()

	server, err := pgtest.Start("fsync=on", "synchronous_commit=on")
	harness.Must(err)
	defer server.Stop()
	var s servers
	s.broker, err = amqtest.Start(amqtest.Options{FullSpeed: true})
	harness.Must(err)
	defer s.broker.Stop()
	s.database, err = server.NewDatabase()
	harness.Must(err)
	s.conn, err = pgx.Connect(context.Background(), s.database)
	harness.Must(err)
	defer s.conn.Close(context.Background())

	if *soakFor > 0 {
		s.soak(*soakFor, *rate)
	} else {
		s.race(*count, *rounds)
	}
}

func (s servers) exec(sql string) {
	_, err := s.conn.Exec(context.Background(), sql)
	harness.Must(err)
}

func (s servers) number(sql string) (n int) {
	harness.Must(s.conn.QueryRow(context.Background(), sql).Scan(&n))
	return n
}

func (s servers) race(count, rounds int) {
	classes := harness.Path("queue")
	harness.Output("javac", "-cp", amqtest.ClassPath, "-d", classes, "bench/queue/Consumer.java")
	u, err := url.Parse(s.database)
	harness.Must(err)
	jdbc := fmt.Sprintf("jdbc:postgresql://%s%s?user=%s&password=%s&reWriteBatchedInserts=true", u.Host, u.Path, pgtest.User, pgtest.Password)
	jms := func(batch string) []string {
		return []string{"java", "-cp", classes + ":/usr/share/java/postgresql.jar:" + amqtest.ClassPath, "Consumer", s.broker.OpenWire, jdbc, strconv.Itoa(count), batch}
	}
	load := []string{harness.Rowchute, "load", s.broker.URL("/queue/bench"), "--to", s.database, "--message-headers", "message-id"}

	// check is a query that counts the last contender's right rows.
	var check string
	verify := func() {
		left, err := s.broker.Depth("bench")
		harness.Must(err)
		if check != "" && (left > 0 || s.number(check) != count || s.number("select count(*) from bench") != count) {
			harness.Must(fmt.Errorf("a contender left %d messages, or did not store each one once", left))
		}
	}
	contender := func(name, columns, right string, args []string) harness.Contender {
		return harness.Contender{Name: name, Args: args, Before: func() {
			verify()
			check = right
			s.exec("drop table if exists bench; create table bench (message_id text, " + columns + ")")
			harness.Must(s.broker.Produce(amqtest.Message{Queue: "bench", Text: order, Copies: count}))
		}}
	}
	whole := "select count(distinct body) from bench where message_id like 'ID:%' and body = replace('" + order + "', '{n}', body::json->>'id')"
	parsed := "select count(distinct id) from bench where message_id like 'ID:%' and account = 'ACC-' || id and price = 101.25"
	results := harness.Race(fmt.Sprintf("%d persistent messages of 300 bytes, into PostgreSQL", count), float64(count), "messages", rounds,
		contender("JMS, a commit and an ack for each", "body text", whole, jms("1")),
		// A larger batch would not fill: the broker sends a page of 200, and then waits
		// for an acknowledgement or for a timer of 30 seconds.
		contender("JMS, one for each 200", "body text", whole, jms("200")),
		contender("rowchute", "body text", whole, append(load[:len(load):len(load)], "--body", "text")),
		contender("rowchute, parsing the JSON", "id bigint, account text, price numeric, placed timestamptz, note text", parsed, load),
	)
	verify()
	harness.AtLeast("times JMS with an ack for each", results[0].Seconds/results[2].Seconds, 2)
	harness.AtLeast("times JMS in batches of 200", results[1].Seconds/results[2].Seconds, 1)
}
