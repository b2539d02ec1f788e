package sqlserver

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"math/big"
	"net"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rowchute/rowchute/sources/sql/internal/dbms"
)

// The kinds of packet.
const packetReply, packetAttention, packetLogin, packetPrelogin = 4, 6, 0x10, 0x12

const (
	done          = "fd 0000 0000 0000000000000000"
	doneWithMore  = "fd 0100 0000 0000000000000000"
	doneCancelled = "fd 2000 0000 0000000000000000"
)

func bytesOf(text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		panic(err)
	}
	return data
}

func readPacket(from io.Reader) (kind byte, body []byte, err error) {
	header := make([]byte, 8)
	if _, err := io.ReadFull(from, header); err != nil {
		return 0, nil, err
	}
	body = make([]byte, binary.BigEndian.Uint16(header[2:])-8)
	_, err = io.ReadFull(from, body)
	return header[0], body, err
}

func writePacket(to io.Writer, kind byte, last bool, body []byte) error {
	header := []byte{kind, 0, 0, 0, 0, 0, 1, 0}
	if last {
		header[1] = 1
	}
	binary.BigEndian.PutUint16(header[2:], uint16(8+len(body)))
	_, err := to.Write(append(header, body...))
	return err
}

// typedResult is one row of wireTypes, without its end.
func typedResult() string {
	columns, row := fmt.Sprintf("81 %02x00", len(wireTypes)), "d1"
	for _, w := range wireTypes {
		columns += "00000000 0100" + w.info + "01 6300"
		row += w.data
	}
	return columns + row
}

// description is the first nine columns of sp_describe_first_result_set, all as VARCHAR.
func description() string {
	result := "81 0900" + strings.Repeat("00000000 0100 a7 ff00"+collation+"01 6300", 9)
	for i, w := range wireTypes {
		result += "d1"
		for v := range strings.FieldsSeq(fmt.Sprintf("false %d c true %s", i+1, w.described)) {
			result += fmt.Sprintf("%02x00 %x", len(v), v)
		}
	}
	return result + done
}

// answer returns the reply to a query, and whether it is whole.
func answer(body []byte) (reply string, whole bool) {
	words := make([]uint16, len(body)/2)
	_, _ = binary.Decode(body, binary.LittleEndian, words) // the body is long enough
	switch query := string(utf16.Decode(words)); {
	case strings.Contains(query, "sp_describe_first_result_set"):
		return description(), true
	case strings.Contains(query, "SELECT cut"):
		return typedResult(), false
	case strings.Contains(query, "SELECT twice"):
		return typedResult() + doneWithMore + typedResult() + done, true
	case strings.Contains(query, "SELECT *"):
		return typedResult() + done, true
	}
	return done, true
}

// serve lets any login in. It insists on TLS if it has a config, and has none otherwise.
func serve(conn net.Conn, config *tls.Config) {
	defer conn.Close()
	if _, _, err := readPacket(conn); err != nil {
		return
	}
	encryption := "02" // not supported
	if config != nil {
		encryption = "03" // required
	}
	if err := writePacket(conn, packetReply, true, bytesOf("01 0006 0001 ff"+encryption)); err != nil {
		return
	}
	if config != nil {
		wrapper := &handshakeConn{Conn: conn}
		secure := tls.Server(wrapper, config)
		if err := secure.Handshake(); err != nil {
			return
		}
		conn, wrapper.finished = secure, true
	}
	for whole := true; whole; {
		kind, body, err := readPacket(conn)
		if err != nil {
			return
		}
		var reply string
		switch kind {
		case packetLogin:
			reply = "ad 0a00 01 74000004 00 10000000" + done
		case packetAttention: // the driver sends one if rows are closed before it has read their end
			reply = doneCancelled
		default:
			reply, whole = answer(body)
		}
		if err := writePacket(conn, packetReply, whole, bytesOf(reply)); err != nil {
			return
		}
	}
}

// handshakeConn carries a TLS handshake inside packets, and what follows it bare.
type handshakeConn struct {
	net.Conn
	finished bool
	unread   bytes.Buffer
}

func (c *handshakeConn) Read(p []byte) (int, error) {
	if c.finished {
		return c.Conn.Read(p)
	}
	if c.unread.Len() == 0 {
		_, body, err := readPacket(c.Conn)
		if err != nil {
			return 0, err
		}
		c.unread.Write(body)
	}
	return c.unread.Read(p)
}

func (c *handshakeConn) Write(p []byte) (int, error) {
	if c.finished {
		return c.Conn.Write(p)
	}
	return len(p), writePacket(c.Conn, packetPrelogin, true, p)
}

// selfSigned returns settings with a certificate whose serial number is negative.
func selfSigned(t *testing.T) *tls.Config {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		t.Fatal(err)
	}
	serial := []byte("serial number")
	template := &x509.Certificate{SerialNumber: new(big.Int).SetBytes(serial)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		t.Fatal(err)
	}
	// Go makes no such certificate. This spoils the signature too, but nobody trusts that.
	certificate[bytes.Index(certificate, serial)] |= 0x80
	pair := tls.Certificate{Certificate: [][]byte{certificate}, PrivateKey: key}
	return &tls.Config{Certificates: []tls.Certificate{pair}, MaxVersion: tls.VersionTLS12}
}

// connect logs in to a new server, with a JDBC URL.
func connect(t *testing.T, config *tls.Config, properties string) (dbms.Conn, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			serve(conn, config)
		}
	}()
	l, err := dbms.ParseLocation("jdbc:sqlserver://" + listener.Addr().String() + ";databaseName=db;user=u;password=p" + properties)
	if err != nil {
		t.Fatal(err)
	}
	connector, err := prepare(l)
	if err != nil {
		return nil, err
	}
	return connector(t.Context())
}
