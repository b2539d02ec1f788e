package amqtest

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-stomp/stomp/v3"
	"github.com/go-stomp/stomp/v3/frame"
)

// Message is a persistent JMS message.
type Message struct {
	Queue string
	// Topic says that Queue names a topic.
	Topic bool
	// Compressed has Classic's client compress the body.
	Compressed bool
	// Kind is text (the default), bytes, map, object, stream, or untrusted: an
	// object of a class that the broker will not load.
	Kind string
	// Text is the body of a text, object or stream message. In it, "{n}" stands
	// for the number of the copy, from 0.
	Text       string
	Bytes      []byte
	Entries    []Entry
	Properties map[string]string
	// Copies is how many to send, if more than one.
	Copies int
}

// Entry is an entry of a map message. Type is a Java primitive, string, bytes or null.
type Entry struct{ Key, Type, Value string }

// Produce sends messages from a JMS producer, which takes a second or two to start.
func (b *Broker) Produce(messages ...Message) error {
	list, err := json.Marshal(messages)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(b.dir, "Producer.java"), []byte(b.Kind().producer()), 0o600); err != nil {
		return err
	}
	cmd := b.command("java", "-XX:TieredStopAtLevel=1", "-cp", b.Kind().classPath(false), "Producer.java", b.OpenWire)
	cmd.Stdin = bytes.NewReader(list)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("the JMS producer: %w\n%s", err, out)
	}
	return nil
}

// Send stores text messages over STOMP, all or none, at a destination such as
// "/queue/orders". Headers are names and values in turn.
func (b *Broker) Send(destination string, bodies []string, headers ...string) error {
	conn, err := stomp.Dial("tcp", b.Stomp, stomp.ConnOpt.HeartBeat(0, 0), stomp.ConnOpt.MsgSendTimeout(0))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Disconnect() }() // the commit has its own receipt
	if b.Kind() == Artemis {
		if topic, isTopic := strings.CutPrefix(destination, "/topic/"); isTopic {
			destination, headers = topic, append(headers, "destination-type", "MULTICAST")
		} else {
			destination, headers = strings.TrimPrefix(destination, "/queue/"), append(headers, "destination-type", "ANYCAST")
		}
	}
	tx := conn.Begin()
	for _, body := range bodies {
		err := tx.Send(destination, "", []byte(body), stomp.SendOpt.NoContentLength, func(f *frame.Frame) error {
			f.Header.Add("persistent", "true")
			f.Header.AddHeader(frame.NewHeader(headers...))
			return nil
		})
		if err != nil {
			return err
		}
	}
	return tx.CommitWithReceipt()
}

// Depth counts the messages in a queue, those that await acknowledgement included.
func (b *Broker) Depth(queue string) (int, error) {
	conn, err := stomp.Dial("tcp", b.Stomp, stomp.ConnOpt.HeartBeat(0, 0), stomp.ConnOpt.Logger(silent{}))
	if err != nil {
		return 0, err
	}
	if b.Kind() == Artemis {
		n, err := askForDepth(conn, queue)
		return n, errors.Join(err, conn.MustDisconnect())
	}
	sub, err := conn.Subscribe("/queue/"+queue, stomp.AckAuto, stomp.SubscribeOpt.Header("browser", "true"))
	if err != nil {
		return 0, errors.Join(err, conn.MustDisconnect())
	}
	for n := 0; ; n++ {
		m, err := sub.Read()
		if err != nil {
			return 0, err
		}
		if m.Header.Get("browser") == "end" {
			// A browser has nothing to settle, and the receipt for its end can be lost.
			return n, conn.MustDisconnect()
		}
	}
}

// askForDepth puts the question to Artemis's management address.
func askForDepth(conn *stomp.Conn, queue string) (int, error) {
	replies := "rowchute.replies." + rand.Text()
	sub, err := conn.Subscribe(replies, stomp.AckAuto)
	if err != nil {
		return 0, err
	}
	header := stomp.SendOpt.Header
	err = conn.Send("activemq.management", "", nil, stomp.SendOpt.NoContentLength,
		header("reply-to", replies),
		header("_AMQ_ResourceName", "queue."+queue), header("_AMQ_Attribute", "messageCount"))
	if err != nil {
		return 0, err
	}
	answer, err := sub.Read()
	if err != nil {
		return 0, err
	}
	var depth [1]int
	if err := json.Unmarshal(answer.Body, &depth); err != nil {
		return 0, fmt.Errorf("the broker answers %s", answer.Body)
	}
	return depth[0], nil
}

// silent keeps go-stomp from logging a hang-up as a fault.
type silent struct{}

func (silent) Debugf(string, ...any)   {}
func (silent) Infof(string, ...any)    {}
func (silent) Warningf(string, ...any) {}
func (silent) Errorf(string, ...any)   {}
func (silent) Debug(string)            {}
func (silent) Info(string)             {}
func (silent) Warning(string)          {}
func (silent) Error(string)            {}
